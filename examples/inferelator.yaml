# snakemake --cores 2 leaderboard --sdm conda --configfile config/available.yaml examples/inferelator.yaml
# A command with {prior} joins the leaderboard's section for methods with a prior.
methods:
  - name: inferelator
    command: python examples/run_inferelator.py {expression} {regulators} {prior} {output} {seed}
    conda: examples/inferelator-env.yaml
    timeout_minutes: 120
