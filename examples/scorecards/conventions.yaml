# rubric-miner judge --scorecard conventions.yaml --task FILE --patch FILE
# Put your own rules under `context`. Or move the name to `inputs`, and pass --text conventions=FILE.
name: conventions
about: Whether a patch follows a project's written rules.

context:
  conventions: |
    Structure
    - Commands parse arguments and print. They hold no business rules.
    - Only modules under storage/ touch the database or the disk.
    - Settings are read at start-up and passed down, never read from the environment elsewhere.
    Names
    - Functions start with a verb, and booleans with is, has or can.
    - A name that holds a quantity ends in its unit, as in timeout_seconds.

criteria:
  - id: written-rules
    title: The patch keeps the written rules
    weight: 3
    sees: [conventions, patch]
    levels:
      - An added line breaks a rule under Structure in the conventions.
      - The added lines keep the rules under Structure, and an added name breaks a rule under Names.
      - The added lines and names keep every rule in the conventions.
    threshold: 0.5
    pass_line: 1.5

  - id: one-word-one-thing
    title: One word for one thing
    question: Does each new name share the word that the diff's unchanged lines have for the same thing?
    sees: [patch]

  - id: stays-on-task
    title: Untouched code keeps its form
    question: Is the diff free of renaming and reformatting that the task does not need?
    sees: [task, patch]
