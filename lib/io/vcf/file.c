/* Getting a header and records out of a VCF or a BCF. Text comes through our own stream, which has
 * line numbers and limits, and htslib parses each line. */
#include "io/digits.h"
#include "io/vcf/vcf.h"

#include <fcntl.h>
#include <unistd.h>

/* A header of a million contigs is smaller. */
enum { MAX_HEADER_SIZE = 1 << 27 };

static bool check_made(struct cursor *cursor, bool made)
{
    if (!made)
        cursor_fail(cursor, CLONAL_ERROR_MEMORY, "out of memory");
    return made;
}

/* htslib prints a warning for a field that is not declared, and then reads it as text. These are
 * the ones that scripts most often leave out; it ignores them where the file has its own. */
static void declare_fields(struct buffer *text)
{
    static const char *const tags[] = {"GT", "AD", "RD", "DP", "RO", "AO",  "NR",
                                       "NV", "AU", "CU", "GU", "TU", "TAR", "TIR"};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        buffer_printf(text, "##FORMAT=<ID=%s,Number=1,Type=String,Description=\"\">\n", tags[i]);
    buffer_add_text(text, "##INFO=<ID=SS,Number=1,Type=String,Description=\"\">\n"
                          "##INFO=<ID=SOMATIC,Number=0,Type=Flag,Description=\"\">\n");
}

/* Declares a field of numbers as text. htslib then spends no time on the many that are not used,
 * and does not refuse a file for a fraction in one that was declared whole. */
static void add_header_line(struct buffer *text, struct span line)
{
    static const char *const types[] = {",Type=Integer", ",Type=Float"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *type = memmem(line.text, line.length, types[i], strlen(types[i]));
        if (!type || !(span_starts(line, "##INFO") || span_starts(line, "##FORMAT")))
            continue;
        const size_t before = (size_t)(type - line.text), after = before + strlen(types[i]);
        buffer_add(text, line.text, before);
        buffer_add_text(text, ",Type=String");
        line = (struct span){line.text + after, line.length - after};
    }
    buffer_add(text, line.text, line.length);
    buffer_add_text(text, "\n");
}

static void gather_header(struct stream *stream, struct buffer *text)
{
    if (!span_starts(stream_peek(stream), "##fileformat"))
        buffer_add_text(text, "##fileformat=VCFv4.2\n");
    struct span line;
    while (stream_line(stream, &line) && (line.length == 0 || *line.text == '#')) {
        line = span_trim(line);
        const bool last = span_starts(line, "#CHROM");
        if (last)
            declare_fields(text);
        if (last || span_starts(line, "##"))
            add_header_line(text, line);
        if (text->size > MAX_HEADER_SIZE)
            cursor_fail(stream->cursor, CLONAL_ERROR_LIMIT, "the header passes the limit of %d MiB",
                        MAX_HEADER_SIZE >> 20);
        if (last)
            return;
    }
    cursor_fail(stream->cursor, CLONAL_ERROR_INPUT, "the VCF's header has no #CHROM line");
}

static bcf_hdr_t *parse_header(struct stream *stream)
{
    struct buffer text = {0};
    gather_header(stream, &text);
    bcf_hdr_t *header =
        cursor_check(stream->cursor, buffer_status(&text)) ? bcf_hdr_init("r") : NULL;
    if (check_made(stream->cursor, header) && bcf_hdr_parse(header, text.bytes) != 0)
        cursor_fail(stream->cursor, CLONAL_ERROR_INPUT,
                    "the VCF's header is malformed, or has two samples of one name");
    buffer_release(&text);
    return header;
}

/* Many callers declare no contigs, and htslib would print a warning for each. */
static void declare_contig(struct vcf *vcf, char *line)
{
    char *end = line + strcspn(line, "\t");
    const char after = *end;
    *end = '\0';
    if (bcf_hdr_name2id(vcf->header, line) < 0 &&
        (bcf_hdr_printf(vcf->header, "##contig=<ID=%s>", line) != 0 ||
         bcf_hdr_sync(vcf->header) != 0))
        cursor_fail(&vcf->reader->cursor, CLONAL_ERROR_INPUT, "'%.60s' is not a contig's name",
                    line);
    *end = after;
}

/* A last line with no line end is whole if its last sample has every field that FORMAT lists. */
static bool is_whole(struct span line)
{
    enum { FORMAT_COLUMN = 8 };
    size_t listed = 0, given = 0;
    for (size_t column = 0; line.text; column++) {
        struct span cell = span_cut(&line, '\t');
        for (given = 0; cell.text; given++)
            span_cut(&cell, ':');
        listed = column == FORMAT_COLUMN ? given : listed;
    }
    return given >= listed;
}

/* htslib reads POS up to the first byte that is no digit, and R writes 100000 as 1e+05. */
static bool copy_record(struct cursor *cursor, struct span line, kstring_t *copy)
{
    struct span rest = line;
    const struct span contig = span_cut(&rest, '\t'), position = span_cut(&rest, '\t');
    if (!rest.text || digits_whole(position) >= 0)
        return check_made(cursor, kputsn(line.text, line.length, ks_clear(copy)) >= 0);
    int64_t number;
    if (text_to_integer(position.text, position.length, &number) && number >= 0)
        return check_made(cursor, ksprintf(ks_clear(copy), "%.*s\t%lld\t%.*s", (int)contig.length,
                                           contig.text, (long long)number, (int)rest.length,
                                           rest.text) >= 0);
    cursor_fail(cursor, CLONAL_ERROR_INPUT, "POS '%.*s' is not a whole number",
                position.length < 40 ? (int)position.length : 40, position.text);
    return false;
}

static void parse_record(struct vcf *vcf, struct span line, kstring_t *copy, bcf1_t *record)
{
    struct cursor *cursor = &vcf->reader->cursor;
    if (!copy_record(cursor, line, copy))
        return;
    declare_contig(vcf, copy->s);
    if (cursor->status == CLONAL_OK && vcf_parse(copy, vcf->header, record) != 0)
        cursor_fail(cursor, CLONAL_ERROR_INPUT, "the record that starts '%.*s' is not valid VCF",
                    line.length < 40 ? (int)line.length : 40, line.text);
}

void read_vcf(struct reader *reader, struct stream *stream)
{
    struct vcf vcf = {.reader = reader, .header = parse_header(stream)};
    bcf1_t *record = bcf_init();
    kstring_t copy = KS_INITIALIZE;
    check_made(&reader->cursor, record);
    vcf_begin(&vcf);
    struct span line;
    while (reader->cursor.status == CLONAL_OK && stream_line(stream, &line)) {
        line = span_trim(line);
        if (line.length == 0 || *line.text == '#')
            continue;
        if (stream->cut_short && !is_whole(line))
            cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "the file is truncated");
        parse_record(&vcf, line, &copy, record);
        vcf_take(&vcf, record);
    }
    vcf_end(&vcf);
    ks_free(&copy);
    if (record)
        bcf_destroy(record);
}

/* htslib gets the file only if it too sees a BCF there, as it follows the URLs in some formats. */
static htsFile *reopen(struct stream *stream)
{
    if (lseek(stream->input.descriptor, 0, SEEK_SET) != 0) {
        cursor_fail(stream->cursor, CLONAL_ERROR_INPUT, "a BCF must be a file; pipe it as VCF");
        return NULL;
    }
    const int descriptor = fcntl(stream->input.descriptor, F_DUPFD_CLOEXEC, 0);
    hFILE *handle = descriptor < 0 ? NULL : hdopen(descriptor, "r");
    htsFormat format;
    const bool is_bcf = handle && hts_detect_format(handle, &format) == 0 && format.format == bcf;
    htsFile *file = is_bcf ? hts_hopen(handle, "input", "r") : NULL;
    if (file)
        return file;
    if (handle)
        hclose_abruptly(handle);
    else if (descriptor >= 0)
        close(descriptor);
    cursor_fail(stream->cursor, CLONAL_ERROR_INPUT, "the BCF cannot be opened");
    return NULL;
}

void read_bcf(struct reader *reader, struct stream *stream)
{
    htsFile *file = reopen(stream);
    if (!file)
        return;
    struct vcf vcf = {.reader = reader, .header = bcf_hdr_read(file)};
    bcf1_t *record = bcf_init();
    check_made(&reader->cursor, record);
    if (!vcf.header || hts_check_EOF(file) == 0)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "the BCF is truncated or damaged");
    vcf_begin(&vcf);
    reader->cursor.unit = "record";
    for (int code;
         reader->cursor.status == CLONAL_OK && (code = bcf_read(file, vcf.header, record)) != -1;) {
        reader->cursor.line++;
        if (code < 0)
            cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "the BCF is truncated or damaged");
        vcf_take(&vcf, record);
    }
    vcf_end(&vcf);
    if (record)
        bcf_destroy(record);
    if (hts_close(file) != 0)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "the BCF is truncated or damaged");
}
