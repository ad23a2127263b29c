repos:
  - repo: local
    hooks:
      - id: ran
        name: pre-commit ran
        entry: "true"
        language: system
        always_run: true
