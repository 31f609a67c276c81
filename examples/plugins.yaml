# snakemake --cores 2 leaderboard --sdm conda --configfile config/available.yaml examples/plugins.yaml
methods:
  - name: ridge
    method: examples.ridge:infer
    options: {alpha: 1}
  - name: rustscenic
    command: RAYON_NUM_THREADS={threads} python examples/grnboost2.py {expression} {regulators} {output} {seed}
    conda: examples/grnboost2.yaml
    timeout_minutes: 30
