# Add to .gitlab-ci.yml. Put Lintage's repository and a commit in place of OWNER/lintage@main.
lintage:
  image: python:3.11
  # The default branch needs a report too: a merge request shows how its own differs from that.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - pip install "git+https://github.com/OWNER/lintage@main"
    - lintage lint -o gitlab=gl-code-quality-report.json -o junit=lintage.xml
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
      junit: lintage.xml
