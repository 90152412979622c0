/* The encryption of binary Office files: RC4, RC4 CryptoAPI and XOR (MS-OFFCRYPTO, 2.3.5-7). */
#pragma once
#include "discovery/extract/ole/reader.h"

typedef struct {
    GChecksumType hash;
    uint8_t secret[20]; /* for XOR, the 16 bytes of its mask before they are rotated */
    size_t secret_size;
    size_t key_size;
} Cipher;

/*
 * Both try `usual`, which the program sets by itself and may be NULL, then the input's passwords.
 * If none fits they give a reason. `header` starts with the version.
 */
bool cipher_unlock(Cipher *cipher, Reader *reader, Slice header, const char *usual);
bool cipher_unlock_xor(Cipher *cipher, Reader *reader, uint32_t key, uint32_t verifier,
                       const char *usual);

/* These change `bytes` in place, so they must be the reader's own copy. */
void cipher_decrypt_block(const Cipher *cipher, uint32_t block, Slice bytes);
void cipher_decrypt_blocks(const Cipher *cipher, size_t block_size, Slice bytes);

/* Reads the stream in which RC4 CryptoAPI may keep the summary and embedded objects. */
void cipher_read_bundle(const Cipher *cipher, Reader *reader, const char *name);

static inline uint8_t rotate_left(uint8_t byte, unsigned bits)
{
    return (uint8_t)(byte << bits | byte >> (8 - bits));
}
