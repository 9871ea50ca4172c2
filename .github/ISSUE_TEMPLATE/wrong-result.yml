name: Wrong result
description: A check, a score or a verdict does not match the facts.
title: "Wrong result: "
body:
  - type: markdown
    attributes:
      value: |
        If you have already put the cause right, there is no need to report it: the server is checked again
        when its listing, README or package changes, and every week.
  - type: input
    id: server
    attributes:
      label: Server
      description: Its name in the directory.
      placeholder: com.example/notes
    validations:
      required: true
  - type: input
    id: page
    attributes:
      label: Page
      description: The address of its page.
  - type: input
    id: finding
    attributes:
      label: Finding
      description: The id shown with the failed check, if the report is about one finding.
      placeholder: hidden_instructions:0123456789abcdef
  - type: textarea
    id: facts
    attributes:
      label: What is wrong
      description: Say what the page states and what is true, with a public link that shows it.
    validations:
      required: true
  - type: textarea
    id: reply
    attributes:
      label: A reply for the page
      description: If the server is yours, a few sentences that we may publish beside the result.
