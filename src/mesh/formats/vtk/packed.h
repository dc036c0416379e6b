// The binary arrays of VTK's XML files: raw or in base64, and whole or in compressed blocks.
#pragma once

#include "mesh/formats/typed.h"

typedef enum { UNCOMPRESSED, ZLIB_BLOCKS, LZ4_BLOCKS, LZMA_BLOCKS } Compression;

typedef struct {
    Compression compression;
    ValueType header_type;
    bool is_big_endian;
} Packing;

// No block may claim to grow by more. Deflate cannot pass 1,032.
enum { LIMIT_COMPRESSION = 2000 };

// The array that starts where the scanner stands, and must have `size` bytes. It is passed.
Bytes unpack_array(Scanner *scanner, Packing packing, bool is_base64, size_t size);
