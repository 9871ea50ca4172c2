name: Harmful server
description: A server that shows the Verified mark does harm.
title: "Harmful server: "
body:
  - type: markdown
    attributes:
      value: |
        This report is public. Post no secret and no working exploit. For a vulnerability that is not yet
        disclosed, tell the server's author first, and use the contact address on the site.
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
    id: version
    attributes:
      label: Version or endpoint
      description: Where you saw it.
  - type: textarea
    id: observed
    attributes:
      label: What did you observe?
      description: Say what the server did, and link to the code, tool text or advisory that shows it.
    validations:
      required: true
