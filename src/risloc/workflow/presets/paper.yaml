# The paper's budgets: config.yaml as it stands.
preset: paper
