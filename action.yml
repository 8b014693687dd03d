name: twin verify
description: Gives a verdict on a pull request, in the environment of whoever reported its issue or by the project's own tests.
branding:
  icon: copy
  color: green

inputs:
  capsule:
    description: An issue link, a public URL or a file in the workspace. By default, the issues that the request closes.
    default: ""
  any-pull-request:
    description: Where no closed issue has a capsule, judge the request by the project's own tests.
    default: "false"
  command:
    description: With any-pull-request, the tests to run. By default, the command in twin.json, else the one that twin finds.
    default: ""
  attempts:
    description: Runs of the command.
    default: "3"
  comment:
    description: Whether to keep a comment with the verdict on the request.
    default: "true"
  github-token:
    description: Reads the issues, fetches a private repository and writes the comment. It never enters a sandbox.
    default: ${{ github.token }}
  backend:
    description: local, docker, kubernetes or solari.
    default: local
  solari-api-key:
    description: For the solari backend.
    default: ""
  setup:
    description: A command to run in the sandbox after the install, such as a build. By default, the one in twin.json.
    default: ""

outputs:
  verdict:
    description: fixed, still-failing, different-failure, tests-changed, flaky, inconclusive, or skipped when there is nothing to prove.
    value: ${{ steps.verify.outputs.verdict }}

runs:
  using: composite
  steps:
    # Every step runs in the action's own folder, where no file of the request is read as a setting.
    - name: Build twin
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        node scripts/build.mjs

    - name: Set up the sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux' && inputs.backend == 'local'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        sudo apt-get update -qq
        sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends bubblewrap locales libatomic1 libfaketime tzdata
        if [[ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]]; then
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
        fi
        # From Ubuntu 25.10 this profile takes every capability from a sandbox, whatever that sysctl says.
        if sudo grep -qs '^unpriv_bwrap ' /sys/kernel/security/apparmor/profiles; then
          sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict
        fi

    - name: Verify the pull request
      id: verify
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        INPUT_CAPSULE: ${{ inputs.capsule }}
        INPUT_ANY_PULL_REQUEST: ${{ inputs.any-pull-request }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ATTEMPTS: ${{ inputs.attempts }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_SETUP: ${{ inputs.setup }}
        SOLARI_API_KEY: ${{ inputs.solari-api-key }}
      run: exec node dist/action.js 2>&1
