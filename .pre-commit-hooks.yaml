- id: lintwrap
  name: lintwrap
  description: Find object-protocol bugs, such as a recursing __getattr__ or a lost mixin hook
  entry: lintwrap check --force-exclude --with-dependents
  language: python
  types_or: [python, jupyter]
  require_serial: true # lintwrap shares the files out itself, and gives one summary
  minimum_pre_commit_version: "2.9.2"
