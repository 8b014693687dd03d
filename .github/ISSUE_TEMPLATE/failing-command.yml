# Any project can copy this file to its own .github/ISSUE_TEMPLATE/. In step 1, fill in the URL that you got twin from.
name: A command fails for me
description: Report a failure with a capsule, so that we can rebuild your environment.
body:
  - type: textarea
    id: problem
    attributes:
      label: What goes wrong?
      description: What you ran, what you expected, and what happened.
    validations:
      required: true
  - type: markdown
    attributes:
      value: |
        ### Make a capsule
        A capsule is one small file that records a failing command and the environment it ran in. twin makes it, needs no account and uploads nothing.

        1. **Install twin** from its git repository, as it is on no registry. With git and Node 20.18 or later: `npm install -g --allow-git=root git+<twin's https:// clone URL>`
        2. **Install the project's dependencies first**, as you usually do. The capsule records what is installed.
        3. **Capture the smallest command that fails**, one test file for example: `twin capture -- <command>`
        4. **Read it before you post it**: `twin inspect twin-capsule.json`, or open the file. twin removes the secrets that it recognises, but the file holds the command's output and your uncommitted changes.
  - type: textarea
    id: capsule
    attributes:
      label: Capsule
      description: Drag twin-capsule.json here. In a private repository, paste its text in a code block.
  - type: checkboxes
    id: review
    attributes:
      label: Before you post
      options:
        - label: I have read the capsule, and it holds nothing private.
