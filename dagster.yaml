# Dagster reads this file when it is started in this folder without DAGSTER_HOME.

# The same run history as `liel build` and `liel ui`. Dagster takes the variable from .env.
storage:
  sqlite:
    base_dir:
      env: LIEL_RUN_HISTORY

telemetry:
  enabled: false

# The dialog that asks for an email address.
nux:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: -1
