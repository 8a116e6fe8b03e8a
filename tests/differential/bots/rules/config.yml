recipe: default.v1
assistant_id: rules
language: en
pipeline: []
policies:
- name: RulePolicy
