# Fingerprints decide what runs again (docs/workflow.md); Snakemake's other triggers must not.
rerun-triggers: [mtime]
# One failed run should not hold up the others.
keep-going: true
# Snakemake's lock outlives a killed controller, so the workflow takes one of its own.
nolock: true
# A record is written last and atomically. Snakemake must not delete it if the job dies afterwards.
keep-incomplete: true
ignore-incomplete: true
