/* What is inside an object's frames: one byte that names the encoding, and the encoded bytes. */
#pragma once
#include "base/slice.h"

typedef enum { ENCODING_PLAIN, ENCODING_ZSTD, ENCODING_PATCH } Encoding;

enum {
    PATCH_MOST = 64 * 1000 * 1000, /* for an object and for its base */
    PATCH_DEPTH_MOST = 32,
};

/* What stands before the encoded bytes. */
typedef struct {
    Encoding encoding;
    uint64_t depth; /* of a patch: how many patches lead to it, itself included */
    Slice base;     /* of a patch: the address of the object that it changes; borrowed */
} Preamble;

/* Takes the preamble off a payload's first frame. FAULT_DAMAGED if there is none. */
bool preamble_take(Slice *payload, Preamble *preamble, GError **error);

/* The most that a payload of `size` plain bytes takes. */
uint64_t payload_bound(uint64_t size);

/* May be used for one object after another, on one thread. */
typedef struct Encoder Encoder;

Encoder *encoder_new(void);

/* Replaces `out` with the payload of `content`. */
void encoder_whole(Encoder *encoder, Slice content, GString *out);

/* Replaces `out` with a patch from `base` to `content`. False if it would not be the smaller. */
bool encoder_patch(Encoder *encoder, const Preamble *preamble, Slice base, Slice content,
                   GString *out);

/* Encodes a stream: what is written to encoder_sink goes on to `out`. */
bool encoder_begin(Encoder *encoder, Sink out, GError **error);
Sink encoder_sink(Encoder *encoder);
bool encoder_end(Encoder *encoder, GError **error);

void encoder_free(Encoder *encoder);

typedef struct Decoder Decoder;

Decoder *decoder_new(void);

/* Decodes a zstd stream: what is written to decoder_sink goes on to `out`. */
void decoder_begin(Decoder *decoder, Sink out);
Sink decoder_sink(Decoder *decoder);

/* Fills `out`, whose length is the object's size, from a patch and its base. */
bool decoder_patch(Decoder *decoder, Slice patch, Slice base, GString *out, GError **error);

void decoder_free(Decoder *decoder);
