/* Tells the name of an NVIDIA or Gaudi card from other text. Each test is stricter than the last.
 */
#ifndef PARSE_NVIDIA_NAMES_H
#define PARSE_NVIDIA_NAMES_H

#include "base/text.h"

/* How the names of cards start, each with a model. Drivers before 465 leave out "NVIDIA". */
#define NVIDIA_BRANDS(X)                                                                           \
    X("NVIDIA ", "A40"), X("Tesla ", "T4"), X("GeForce ", "RTX 3090"), X("Quadro ", "P400"),       \
        X("GRID ", "K2"), X("TITAN ", "V"), X("A100-", "SXM4-40GB"), X("RTX ", "A6000"),           \
        X("HL-", "225")

/* Starts as the name of a card does: "NVIDIA ", "Tesla ", Gaudi's "HL-". */
bool nvidia_has_brand(struct text text);
/* Is a product's name and nothing more: not "NVIDIA driver 550 is loaded". */
bool nvidia_is_name(struct text text);
/* Is a GPU's: not "NVIDIA DGX H100" or "NVIDIA ConnectX-7". */
bool nvidia_is_card(struct text text);

#endif
