"""The options of Rasa's components that have no effect here."""

# Options that tune, or choose, Rasa's own models and features. Ours have no use for them.
TUNING_OPTIONS = frozenset(
    """
    BILOU_flag C C1 C2 C_emb L1_c L2_c additional_vocabulary_size alias analyzer batch_size
    batch_strategy cache_dir checkpoint_model class_weight concat_dimension connection_density
    constrain_similarities dense_dim dense_dimension drop_rate drop_rate_attention
    drop_small_last_batch droprate embed_dim embedding_dimension epochs
    evaluate_every_num_epochs evaluate_every_number_of_epochs evaluate_on_num_examples
    evaluate_on_number_of_examples features featurizers gamma hidden_layers_sizes
    hidden_layers_sizes_a hidden_layers_sizes_b intent_split_symbol intent_tokenization_flag
    kernels learning_rate loss_type max_cross_validation_folds max_df max_features max_iter
    max_iterations max_ngram max_relative_position maximum_negative_similarity
    maximum_positive_similarity min_df min_ngram model_confidence mu_neg mu_pos multi_class
    negative_margin_scale num_neg num_threads number_additional_patterns
    number_of_attention_heads number_of_negative_examples number_of_transformer_layers pooling
    prefix_separator_symbol random_state regularization_constant renormalize_confidences
    return_sequence run_eagerly scale_loss scoring_function share_hidden_layers similarity_type
    solver tensorboard_log_directory tensorboard_log_level tol transformer_size
    unidirectional_encoder use_dense_input_dropout use_gpu use_key_relative_attention use_lemma
    use_masked_language_model use_max_sim_neg use_maximum_negative_similarity
    use_shared_vocab use_sparse_input_dropout use_text_as_label use_value_relative_attention
    weight_sparsity
    """.split()  # noqa: SIM905 (a list would take a line a word)
)

# Options that would change behaviour and that we lack, with what happens instead.
UNSUPPORTED_OPTIONS = {
    "token_pattern": "text is split into words, numbers, symbols and CJK characters",
    "dictionary_path": "each Chinese character is a token; put the words in a lookup table",
}
