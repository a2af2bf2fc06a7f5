# yaml-language-server: $schema=../../docs/schemas/datasets.json
# Try: lintage health examples/adventure_works. Two of the 14 models have a fault.
version: 1
name: adventure_works

layers: [raw, stage, rawcore, bizcore, serving]

sources:
  - name: Sales.SalesOrderHeader
    description: Orders, as the shop records them.
    owner: Shop team
    incremental: true
    increment_filter: ModifiedDate >= :cutoff
    policies: [dev, prod]
  - name: Sales.Customer
    description: Customer accounts.
    owner: Shop team
    incremental: true
    increment_filter: ModifiedDate >= :cutoff
    policies: [dev, prod]
  - name: Production.Product
    description: The product range.
    owner: Shop team

models:
  - &platform
    name: raw_aw_salesorderheader
    description: Orders, as extracted.
    owner: Data Platform
    layer: raw
    inputs: Sales.SalesOrderHeader
  - {<<: *platform, name: raw_aw_customer, description: "Accounts, as extracted.", inputs: Sales.Customer}
  - {<<: *platform, name: raw_aw_product, description: "Products, as extracted.", inputs: Production.Product}

  - &stage
    name: stg_aw_salesorderheader
    description: Orders, with their types set.
    owner: Data Platform
    layer: stage
    inputs: raw_aw_salesorderheader
  - {<<: *stage, name: stg_aw_customer, description: "Accounts, typed.", inputs: raw_aw_customer}
  - {<<: *stage, name: stg_aw_product, description: "Products, typed.", inputs: raw_aw_product}

  # Faults: a merge needs a table, and deletes need a delete_key.
  - name: rc_aw_salesorderheader
    description: The present state of each order.
    owner: Data Platform
    layer: rawcore
    materialization: view
    inputs: stg_aw_salesorderheader
    strategy: merge
    merge_key: salesorderid
    incremental_source: Sales.SalesOrderHeader
    handle_deletes: true
  - name: rc_aw_customer
    description: The present state of each account.
    owner: Data Platform
    layer: rawcore
    inputs: stg_aw_customer
    strategy: merge
    merge_key: customerid
    incremental_source: Sales.Customer
    handle_deletes: true
    delete_key: customerid
    historize: true
  - name: rc_aw_customer_hist
    description: Each version of each account.
    owner: Data Platform
    layer: rawcore
    inputs: rc_aw_customer
    strategy: historize
  - name: rc_aw_product
    description: The present state of each product.
    owner: Data Platform
    layer: rawcore
    inputs: stg_aw_product
    business_key: productid

  # Fault: a dimension needs a business_key.
  - name: bc_dim_customer
    description: Customers, for analysis.
    owner: Sales Analytics
    layer: bizcore
    role: dimension
    grain: one row per customer
    inputs: rc_aw_customer
    columns:
      - {name: account_number, description: The number on the customer's invoices.}
  - name: bc_dim_product
    description: Products, for analysis.
    owner: Sales Analytics
    layer: bizcore
    role: dimension
    inputs: rc_aw_product
    columns:
      # It is fed by the input's key, so it is this dimension's key.
      - {name: product_id, description: The product's number., parents: rc_aw_product.productid}
  - name: bc_fact_sales
    description: Orders, with their customers.
    owner: Sales Analytics
    layer: bizcore
    role: fact
    grain: one row per order
    business_key: order_id
    inputs:
      - {name: rc_aw_salesorderheader, role: primary}
      - {name: rc_aw_customer, role: enrichment}
    joins:
      - left: rc_aw_salesorderheader
        right: rc_aw_customer
        type: left
        condition: rc_aw_salesorderheader.customerid = rc_aw_customer.customerid
    columns:
      - {name: order_id, description: The order's number.}
      - {name: total_due, description: "What the customer owes, with tax."}

  - name: Sales
    description: What the sales dashboard reads.
    owner: Sales Analytics
    layer: serving
    inputs: bc_fact_sales
    columns:
      - {name: Order ID, description: The order's number.}
      - {name: Total Due, description: "What the customer owes, with tax."}
