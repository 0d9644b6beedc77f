# Dagster reads this file when it is started in this folder without DAGSTER_HOME.

# The same run history as `liel build` and `liel ui`: that of LIEL_HOME, else of ./data.
storage:
  custom:
    module: liel_assets.defs.instance
    class: HomeStorage

telemetry:
  enabled: false

# The dialog that asks for an email address.
nux:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: -1
