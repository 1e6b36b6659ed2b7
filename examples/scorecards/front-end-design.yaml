# rubric-miner judge --scorecard front-end-design.yaml --checks checks.py \
#     --text brief=brief.txt --text page=index.html
name: front-end-design
about: A page's source against its brief. Models tend to get the basics right, so those only set floors.
inputs: [brief, page]
pass_score: 0.6

criteria:
  - id: own-identity
    title: The look comes from the subject
    weight: 4
    levels:
      - Colours, type and layout are a browser's or a framework's defaults, and would fit any product.
      - Colours or type are chosen for the subject of the brief, inside a stock layout of banner and cards.
      - Colours, type and layout each take up something named in the brief.
    examples:
      - text: <body class="bg-white"><div class="hero bg-gradient">Welcome</div><div class="card">Fast</div>
        verdict: 0
        why: Nothing here tells what is on offer.

  - id: one-system
    title: The parts share one visual system
    weight: 3
    sees: [page]
    levels:
      - Elements with the same role differ in colour, spacing or type from one section to the next.
      - Elements with the same role look alike, with values repeated at each place.
      - Elements with the same role draw their colour, spacing and type from shared definitions.

  - id: main-action
    title: The main action can be found
    weight: 2
    threshold: 0.5
    question: Is the action that the brief wants of a visitor offered by a link or button whose label names it?

  - id: small-screens
    title: It fits a phone
    sees: [page]
    question: Does the layout reflow on a narrow screen, with no container held to a fixed width?

  - id: images-described
    title: Every image has alternative text
    check: images_described
    weight: 0
    threshold: 1
