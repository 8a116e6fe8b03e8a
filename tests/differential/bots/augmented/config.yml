recipe: default.v1
assistant_id: augmented
language: en
pipeline: []
policies:
- name: AugmentedMemoizationPolicy
  max_history: 6
- name: RulePolicy
  core_fallback_action_name: action_lost
