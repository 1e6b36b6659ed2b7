def tiny_policy(prompt, *answers):
    """A random Llama whose tokens are whole answers, so that it writes patches. The prompt is token 1."""
    import torch
    from tokenizers import Tokenizer, decoders, models
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    vocabulary = {text: number for number, text in enumerate(["<end>", prompt, *answers])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token=prompt))
    words.decoder = decoders.Fuse()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", pad_token="<end>")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    return LlamaForCausalLM(LlamaConfig(vocab_size=len(vocabulary), **sizes)), tokenizer
