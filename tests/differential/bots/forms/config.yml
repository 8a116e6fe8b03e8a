recipe: default.v1
assistant_id: forms
language: en
pipeline: []
policies:
- name: MemoizationPolicy
- name: RulePolicy
