// Writes a GGUF model again at 4 bits (Q4_K_M), for scripts/small-model.
#include <llama.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: quantize FROM.gguf TO.gguf\n", stderr);
        return 2;
    }
    llama_backend_init();
    llama_model_quantize_params params = llama_model_quantize_default_params();
    params.ftype = LLAMA_FTYPE_MOSTLY_Q4_K_M;
    return llama_model_quantize(argv[1], argv[2], &params) != 0;
}
