# No file names are passed, since rules look across the whole project.
- id: lintage-lint
  name: lintage lint
  description: Fail on a new finding, or on a score under its threshold.
  entry: lintage lint
  language: python
  files: &read '\.(sql|py|ya?ml|md|csv|toml|jinja2?|j2)$|(^|/)(lintage-baseline\.json|CODEOWNERS|\.dbtignore)$'
  pass_filenames: false
  require_serial: true

- id: lintage-health
  name: lintage health
  description: Fail on configuration that will not load.
  entry: lintage health
  language: python
  files: *read
  pass_filenames: false
  require_serial: true

- id: lintage-fix
  name: lintage fix
  description: Make the edits to YAML that need no judgement.
  entry: lintage fix --write
  language: python
  files: *read
  pass_filenames: false
  require_serial: true
