/* Gzip members, whole, damaged and cut. Whatever is accepted must be what zlib's own reader gives.
 */
#include "fuzz/harness.h"
#include "io/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { PIECE_SIZE = 1000 };
    enter_scratch();
    write_file("a", (struct part){data, size});
    struct cursor cursor = {"a", "line", 0, CLONAL_OK};
    struct input input = {0};
    gzFile peer = gzopen("a", "rb");
    require(peer != NULL, "a scratch file");
    bool agreed = true, more = input_open(&input, &cursor, "a");
    while (more) {
        char ours[PIECE_SIZE], theirs[PIECE_SIZE];
        const size_t count = input_read(&input, ours, sizeof ours);
        /* zlib stops at padding, though a member may follow it. */
        const int peer_count = gzread(peer, theirs, sizeof theirs);
        agreed &= peer_count >= 0 && (size_t)peer_count <= count &&
                  memcmp(ours, theirs, (size_t)peer_count) == 0;
        more = count == sizeof ours && cursor.status == CLONAL_OK;
    }
    require(!accepted(cursor.status) || agreed, "the bytes that zlib reads");
    gzclose(peer);
    input_close(&input);
    leave_scratch();
    return 0;
}
