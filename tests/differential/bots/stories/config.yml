recipe: default.v1
assistant_id: stories
language: en
pipeline: []
policies:
- name: MemoizationPolicy
  max_history: 4
- name: RulePolicy
