name: agentic-tck
description: >-
  Runs the conformance kit, verifies its report, writes the job summary and uploads the badge.
  Set up Python 3.11 or newer and install the implementation first.
  For a Java engine, set up a JDK 21 or newer too.

inputs:
  implementation:
    description: A module, module:object, an entry point or a TOML file, as for --impl.
    required: true
  profile:
    description: >-
      facade, core, full, jakarta-facade or jakarta.
      Without it, a TOML file has its own profile, and anything else has full.
    default: ""
  known-failures:
    description: A TOML file of known failures.
    default: ""
  strict:
    description: With true, SHOULD failures fail the step too.
    default: "false"
  report:
    description: The folder that receives the report and the badge.
    default: tck-report
  artifact:
    description: The name of the upload. Each job of a matrix needs its own.
    default: agentic-tck-report

runs:
  using: composite
  steps:
    # Only a new folder is verified and uploaded, so no earlier report can stand in for this one.
    - name: Withdraw the earlier report
      id: prepare
      shell: bash
      env:
        REPORT: ${{ inputs.report }}
      run: |
        rm -f -- "${REPORT:?the input report is empty}"/{report.{json,md,html},badge.{svg,json}}
        fresh=$(mktemp -d "$RUNNER_TEMP/agentic-tck.XXXXXX")
        echo "fresh=$fresh" >> "$GITHUB_OUTPUT"

    - name: Install the kit
      id: install
      shell: bash
      run: python -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Run the kit
      id: run
      shell: bash
      env:
        IMPLEMENTATION: ${{ inputs.implementation }}
        PROFILE: ${{ inputs.profile }}
        KNOWN_FAILURES: ${{ inputs.known-failures }}
        STRICT: ${{ inputs.strict }}
        FRESH: ${{ steps.prepare.outputs.fresh }}
      run: |
        options=(
          "--tck-impl=${IMPLEMENTATION:?the input implementation is empty}"
          "--tck-report=$FRESH"
        )
        if [ -n "$PROFILE" ]; then options+=("--tck-profile=$PROFILE"); fi
        if [ -n "$KNOWN_FAILURES" ]; then options+=("--tck-known-failures=$KNOWN_FAILURES"); fi
        shopt -s nocasematch
        case "$STRICT" in
          true) options+=(--tck-strict) ;;
          false | "") ;;
          *) echo "::error::the input strict takes true or false"; exit 2 ;;
        esac
        python -m pytest -q "${options[@]}"

    # pytest's exit status is not enough: an implementation can end the process with 0.
    - name: Verify the report
      id: verify
      shell: bash
      env:
        FRESH: ${{ steps.prepare.outputs.fresh }}
      run: agentic-tck verify "$FRESH"

    - name: Write the summary and the report folder
      if: always() && steps.prepare.outcome == 'success'
      shell: bash
      env:
        FRESH: ${{ steps.prepare.outputs.fresh }}
        REPORT: ${{ inputs.report }}
        VERIFY: ${{ steps.verify.outcome }}
      run: |
        if [ "$VERIFY" != success ]; then
          printf '**agentic-tck: this run is not verified.** The log says why.\n\n' \
            >> "$GITHUB_STEP_SUMMARY"
        fi
        if [ -f "$FRESH/report.md" ]; then
          cat "$FRESH/report.md" >> "$GITHUB_STEP_SUMMARY"
          mkdir -p -- "$REPORT"
          cp -- "$FRESH"/* "$REPORT"
        fi

    - name: Upload the report and the badge
      if: always() && steps.prepare.outcome == 'success'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.prepare.outputs.fresh }}
