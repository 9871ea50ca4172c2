name: Claim a listing
description: The server is yours, and you want to reply, stop our requests or be delisted.
title: "Claim: "
body:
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
  - type: dropdown
    id: request
    attributes:
      label: What should we do?
      multiple: true
      options:
        - Publish my reply on the page
        - Stop contacting the endpoint
        - Remove the server from the directory
        - The listing names my repository, package or endpoint, but is not mine
    validations:
      required: true
  - type: textarea
    id: proof
    attributes:
      label: How can we tell that it is yours?
      description: >-
        Write from an account that owns the repository, or link to a commit or a page on the server's domain
        that mentions this claim. Never post a token or a password.
    validations:
      required: true
  - type: textarea
    id: reply
    attributes:
      label: Your reply or reason
      description: It is published on the server's page.
