#include "mesh/formats/vtk/packed.h"

#include <ctype.h>
#include <lz4.h>
#include <lzma.h>
#include <resolv.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    Scanner scanner;
    Packing packing;
    bool is_base64;
    unsigned char decoded[3 * 1024];
    size_t taken, held; // of those
} Source;

static _Noreturn void fail_damaged(const Source *source, const char *cause) {
    scan_fail(&source->scanner,
              "the array %s; the file is truncated or damaged: copy or export it again", cause);
}

// No more than is wanted, and never past padding: a header may be encoded apart from its data.
static void decode_more(Source *source, size_t wanted) {
    char text[4 * sizeof source->decoded / 3 + 1];
    size_t length = 0;
    Scanner *scanner = &source->scanner;
    while (
        scanner->at < scanner->end && *scanner->at != '<' && length < sizeof text - 1 &&
        (length == 0 || length % 4 != 0 || (length / 4 * 3 < wanted && text[length - 1] != '='))) {
        if (!isspace((unsigned char)*scanner->at))
            text[length++] = *scanner->at;
        scanner->at++;
    }
    text[length] = '\0';
    const int count = b64_pton(text, source->decoded, sizeof source->decoded);
    if (count <= 0)
        fail_damaged(source, length == 0 ? "ends early" : "is not valid base64");
    source->taken = 0;
    source->held = (size_t)count;
}

static size_t most_left(const Source *source) {
    return (size_t)(source->scanner.end - source->scanner.at) + source->held - source->taken;
}

static const char *take(Source *source, size_t size) {
    if (size > most_left(source))
        fail_damaged(source, "claims more bytes than there are");
    if (!source->is_base64)
        return (source->scanner.at += size) - size;
    char *bytes = NEW_RAW(source->scanner.scope, char, size);
    for (size_t done = 0; done < size;) {
        if (source->taken == source->held)
            decode_more(source, size - done);
        const size_t ready = source->held - source->taken,
                     count = ready < size - done ? ready : size - done;
        memcpy(bytes + done, source->decoded + source->taken, count);
        source->taken += count;
        done += count;
    }
    return bytes;
}

static size_t take_number(Source *source) {
    const ValueType type = source->packing.header_type;
    Scanner number = source->scanner;
    number.start = number.at = take(source, type.size);
    number.end = number.at + type.size;
    scan_switch_to_binary(&number, source->packing.is_big_endian);
    const double value = scan_value(&number, type, "a size");
    if (!(value >= 0 && value < 0x1p53))
        fail_damaged(source, "has a size that no file could hold");
    return (size_t)value;
}

static bool expand(Compression compression, const char *from, size_t packed, char *to,
                   size_t size) {
    if (compression == LZ4_BLOCKS)
        return packed <= INT32_MAX && size <= INT32_MAX &&
               LZ4_decompress_safe(from, to, (int)packed, (int)size) == (int)size;
    if (compression == LZMA_BLOCKS) {
        uint64_t memory = 1 << 27; // enough for the largest preset
        size_t read = 0, written = 0;
        return lzma_stream_buffer_decode(&memory, 0, NULL, (const uint8_t *)from, &read, packed,
                                         (uint8_t *)to, &written, size) == LZMA_OK &&
               written == size;
    }
    uLongf written = size;
    return uncompress((Bytef *)to, &written, (const Bytef *)from, packed) == Z_OK &&
           written == size;
}

// The header has the number of blocks, their size, that of a shorter last one or 0, and then each
// one's size as compressed.
static const char *take_blocks(Source *source, size_t size) {
    const size_t count = take_number(source), whole = take_number(source),
                 partial = take_number(source);
    const size_t last = partial > 0 ? partial : whole;
    if (count > most_left(source) / source->packing.header_type.size ||
        (count > 0 ? (double)(count - 1) * (double)whole + (double)last : 0) != (double)size)
        fail_damaged(source, "has blocks of another size than its count calls for");
    size_t *packed = NEW(source->scanner.scope, size_t, count), total = 0;
    for (size_t b = 0; b < count; b++) {
        total += packed[b] = take_number(source);
        if (total > most_left(source))
            fail_damaged(source, "claims more bytes than there are");
        if ((b + 1 < count ? whole : last) / LIMIT_COMPRESSION > packed[b])
            scan_fail(&source->scanner,
                      "a block claims to be compressed past the limit of %d to 1; "
                      "save the file without compression",
                      LIMIT_COMPRESSION);
    }
    const char *from = take(source, total);
    char *bytes = NEW_RAW(source->scanner.scope, char, size);
    for (size_t b = 0; b < count; from += packed[b++])
        if (!expand(source->packing.compression, from, packed[b], bytes + b * whole,
                    b + 1 < count ? whole : last))
            fail_damaged(source, "cannot be decompressed");
    return bytes;
}

Bytes unpack_array(Scanner *scanner, Packing packing, bool is_base64, size_t size) {
    Source source = {*scanner, packing, is_base64};
    const bool is_whole = packing.compression == UNCOMPRESSED;
    if (is_whole && take_number(&source) != size)
        fail_damaged(&source, "has another size than its count calls for");
    const Bytes bytes = {is_whole ? take(&source, size) : take_blocks(&source, size), size};
    scanner->at = source.scanner.at;
    return bytes;
}
