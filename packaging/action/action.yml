name: Aracne
description: Reports a pull request's blast radius, and holds it to the repository's layers and policies.

inputs:
  comment:
    description: Whether to post the report on the pull request, as one comment that is updated in place.
    default: "true"
  fail-on-policy:
    description: Whether a failed check fails the job.
    default: "true"
  base:
    description: The Git revision to compare with. By default the pull request's base, or else the default branch.
    default: ""
  skip:
    description: Checks to leave out, such as "typecheck", separated by commas.
    default: ""
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}

outputs:
  passed:
    description: Whether no check failed, as "true" or "false".
    value: ${{ steps.review.outputs.passed }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install Aracne
      shell: bash
      run: |
        if ! command -v arac >/dev/null; then
          cargo install --locked --no-default-features --features languages --path "$GITHUB_ACTION_PATH/../.." --root "$RUNNER_TEMP/aracne"
          echo "$RUNNER_TEMP/aracne/bin" >>"$GITHUB_PATH"
        fi

    - name: Review the changes
      id: review
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        SKIP: ${{ inputs.skip }}
      run: '"$GITHUB_ACTION_PATH/review"'

    - name: Comment on the pull request
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.review.outputs.report }}
      run: '"$GITHUB_ACTION_PATH/comment"'

    - name: Fail on a failed check
      if: inputs.fail-on-policy == 'true' && steps.review.outputs.passed != 'true'
      shell: bash
      run: |
        echo "::error::A check of arac verify failed. The job's summary says which."
        exit 1
