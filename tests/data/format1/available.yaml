# The E. coli studies on two smaller compendia, in place of the papers' own.
ecoli:
  genie3:
    compendia: [m3d_524, precise]
  soranzo:
    compendia: [m3d_524]

# With its 1,000 trees, genie3_hub alone would double the leaderboard's time.
leaderboard:
  methods:
    [genie3, {method: genie3_hub, options: {trees: 200}}, ennet, learned, consensus, pearson, spearman, ppc1, ppc2, ggm, mi, cmi, clr, aracne, mrnet]
