# rubric-miner judge --scorecard error-handling.yaml --checks checks.py --task FILE --patch FILE
name: error-handling
about: What a patch does when something that it depends on fails.

criteria:
  - id: failure-reaches-caller
    title: A failure reaches whoever can act on it
    weight: 3
    threshold: 0.5
    levels:
      - A failure in the changed code is caught and dropped, so the caller goes on as if the work was done.
      - The caller learns of a failure, but not which operation or input it came from.
      - Each failure in the changed code reaches the caller with its operation or input and its
        original cause, or the changed code has nothing that can fail.
    pass_line: 1.5
    examples:
      - text: |
          +    try:
          +        rates = fetch_rates(day)
          +    except TimeoutError:
          +        rates = {}
        verdict: 0
        why: A time-out now looks like a day without rates.
      - text: |
          +    except TimeoutError as error:
          +        raise RatesUnavailable(f"no rates for {day}") from error
        verdict: 2
        why: It names the input and keeps the cause.

  - id: nothing-half-done
    title: A failure leaves nothing half done
    applies_when: The patch opens a resource, takes a lock, or changes stored state in several steps.
    question: If any step raises, is every resource released and stored state left whole?
    weight: 2
    sees: [patch]

  - id: no-secrets-in-errors
    title: Errors keep secrets out
    applies_when: The patch adds or changes an error message or a log line.
    question: Is every such message free of passwords, tokens and whole request bodies?
    threshold: 0.5
    sees: [patch]

  - id: no-bare-except
    title: No handler catches everything unnamed
    check: no_bare_except
