seeds:
  - name: airports
    description: The airports that the airline serves.
    config:
      meta: {owner: Data Platform}
    columns:
      - name: airport_code
        description: The IATA code.
        data_tests: [unique]
      - name: city
        description: The city that the airport serves.
