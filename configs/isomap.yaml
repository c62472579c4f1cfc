title: Can a rolled-up sheet be laid flat?
command: reduce
input: roll.csv
labels: band
steps:
  mds:
    title: What do straight-line distances show?
    method: mds
    given: rows
    dims: 3
    plots: scores,residuals
  isomap:
    title: What do distances along the sheet show?
    method: isomap
    plots: scores,residuals
