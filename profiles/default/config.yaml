# Fingerprints decide what runs again (docs/workflow.md); Snakemake's other triggers must not.
rerun-triggers: [mtime]
# One failed run should not hold up the others.
keep-going: true
