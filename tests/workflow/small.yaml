# Every study, small enough for a test.
genie3: {ensemble: [rf], k: [sqrt, all], trees: [50], baselines: [pearson, aracne], aracne_tolerances: [0.15]}
standin: {genes: 30, m: 60, repetitions: 2}
soranzo:
  base: {genes: 20, m: [10, 20], repetitions: 4, methods: [pearson, {method: cmi, on_courses: {rank: true}}]}
  curves_at: 20
  degree_sweep: []
  large: []
  controls: []
grid: {genes: 20, topology: dream_like, perturbation: multifactorial, m: [10, 100], methods: [pearson]}
ecoli:
  genie3: {compendia: [m3d_524], predicted_targets: 3}
  soranzo: {compendia: [m3d_524], methods: [pearson, ggm]}
leaderboard:
  methods: [pearson]
  dream4: []
  ecoli: false
  simulations:
    - {model: gnw, topology: dream_like, genes: 15, degree: 2, perturbation: multifactorial, measurement: steady, m: 40, repetitions: 3}
training: {batches: 1, linear_batches: 1, batch_size: 4, trees: 3, rounds: 2, real: []}
