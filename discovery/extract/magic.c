#include "discovery/extract/magic.h"

#define MARK(offset, bytes, type)                                                                  \
    {                                                                                              \
        offset, bytes, sizeof(bytes) - 1, type                                                     \
    }

typedef struct {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *type;
} Mark;

/* The first that fits counts. Kinds that have readers stay, to tell encoded files from noise. */
static const Mark MARKS[] = {
    MARK(257, "ustar\0", "application/x-tar"),
    MARK(257, "ustar  \0", "application/x-tar"),
    MARK(0, "PK\3\4", "application/zip"),
    MARK(0, "PK\5\6", "application/zip"),
    MARK(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "application/x-ole-storage"),
    MARK(0, "!BDN", "application/vnd.ms-outlook-pst"),
    MARK(0, "\x78\x9f\x3e\x22", "application/vnd.ms-tnef"),
    MARK(0, "\xffWPC", "application/vnd.wordperfect"),
    MARK(0, "\x1f\x8b", "application/gzip"),
    MARK(0, "BZh", "application/x-bzip2"),
    MARK(0, "\3757zXZ\0", "application/x-xz"),
    MARK(0, "\x28\xb5\x2f\xfd", "application/zstd"),
    MARK(0, "7z\xbc\xaf\x27\x1c", "application/x-7z-compressed"),
    MARK(0, "Rar!\x1a\x07", "application/vnd.rar"),
    MARK(0, "{\\rtf1", "application/rtf"),
    MARK(0, "\x89PNG\r\n", "image/png"),
    MARK(0, "\xff\xd8\xff", "image/jpeg"),
    MARK(0, "GIF87a", "image/gif"),
    MARK(0, "GIF89a", "image/gif"),
    MARK(0, "II*\0", "image/tiff"),
    MARK(0, "MM\0*", "image/tiff"),
    MARK(8, "WEBPVP8", "image/webp"),
    MARK(4, "ftypheic", "image/heic"),
    MARK(4, "ftypheix", "image/heic"),
    MARK(4, "ftypmif1", "image/heif"),
    MARK(4, "ftypavif", "image/avif"),
    MARK(4, "ftypM4A", "audio/mp4"),
    MARK(4, "ftypqt", "video/quicktime"),
    MARK(4, "ftyp3g", "video/3gpp"),
    MARK(4, "ftyp", "video/mp4"),
    MARK(4, "moov\0", "video/quicktime"),
    MARK(8, "AVI LIST", "video/x-msvideo"),
    MARK(0, "\x1a\x45\xdf\xa3", "video/x-matroska"),
    MARK(0, "\x30\x26\xb2\x75\x8e\x66\xcf\x11", "video/x-ms-asf"),
    MARK(0, "\0\0\1\xba", "video/mpeg"),
    MARK(0, "\0\0\1\xb3", "video/mpeg"),
    MARK(0, "FLV\1", "video/x-flv"),
    MARK(0, "fLaC\0", "audio/flac"),
    MARK(8, "AIFF", "audio/aiff"),
    MARK(0, "#!AMR\n", "audio/amr"),
    MARK(0, ".snd\0", "audio/basic"),
    MARK(0, "MThd\0", "audio/midi"),
    MARK(0, "\xff\xfb", "audio/mpeg"),
    MARK(0, "\xff\xf3", "audio/mpeg"),
    MARK(0, "\xff\xf1", "audio/aac"),
    MARK(0, "ID3\2", "audio/mpeg"),
    MARK(8, "WAVEfmt", "audio/wav"),
    MARK(0, "ID3\3", "audio/mpeg"),
    MARK(0, "ID3\4", "audio/mpeg"),
    MARK(0, "OggS\0", "application/ogg"),
    MARK(0, "SQLite format 3\0", "application/vnd.sqlite3"),
    MARK(0, "\177ELF", "application/x-executable"),
    MARK(0, "MZ\x90\0", "application/vnd.microsoft.portable-executable"),
    MARK(0, "MZP\0", "application/vnd.microsoft.portable-executable"),
    MARK(0, "\xcf\xfa\xed\xfe", "application/x-mach-binary"),
    MARK(0, "\xca\xfe\xba\xbe", "application/java-vm"),
    MARK(0, "L\0\0\0\1\x14\2\0", "application/x-ms-shortcut"),
    MARK(0, "\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d", "application/onenote"),
    MARK(0, "\xa1\x2f\xff\x43\xd9\xef\x76\x4c", "application/onenote"),
    MARK(4, "Standard Jet DB", "application/x-msaccess"),
    MARK(4, "Standard ACE DB", "application/x-msaccess"),
    MARK(4, "\xef\xcd\xab\x89", "application/x-ms-ese"),
    MARK(0, "\xcf\xad\x12\xfe", "application/x-ms-dbx"),
    MARK(0, "\x1a\0\0\4\0\0", "application/vnd.lotus-notes"),
    MARK(0, "\x1a\0\0\3\0\0", "application/vnd.lotus-notes"),
    MARK(0, "\0\0\2\0\6\4\6\0", "application/vnd.lotus-1-2-3"),
    MARK(0, "\0\0\x1a\0", "application/vnd.lotus-1-2-3"),
    MARK(0, "WordPro\0", "application/vnd.lotus-wordpro"),
    MARK(0, "\x31\xbe\0\0\0\xab", "application/x-mswrite"),
    MARK(0, "\xdb\xa5\x2d\0", "application/msword"),
    MARK(0, "ITSF\3\0", "application/vnd.ms-htmlhelp"),
    MARK(0, "MSCF\0", "application/vnd.ms-cab-compressed"),
    MARK(0, "MSWIM\0\0\0", "application/x-ms-wim"),
    MARK(0, "xar!\0\x1c", "application/x-xar"),
    MARK(0, "\xed\xab\xee\xdb", "application/x-rpm"),
    MARK(0, "\x89LZO\0", "application/x-lzop"),
    MARK(0, "StuffIt (c)1997", "application/x-stuffit"),
    MARK(0, "ElfFile\0", "application/x-ms-evtx"),
    MARK(0, "TAPE\0\0\3\0", "application/x-ms-tape-backup"),
    MARK(0, "PGDMP\1", "application/x-postgresql-dump"),
    MARK(0, "PAR1\x15", "application/vnd.apache.parquet"),
    MARK(0, "Obj\1", "application/avro"),
    MARK(0, "$FL2@(#)", "application/x-spss-sav"),
    MARK(12, "\xc2\xea\x81\x60\xb3\x14\x11\xcf", "application/x-sas-data"),
    MARK(0, "bplist00", "application/x-bplist"),
    MARK(0, "\0\5\x16\7", "application/applefile"),
    MARK(0, "\0\0\0\1Bud1", "application/x-apple-ds-store"),
    MARK(0, "%PDF-", "application/pdf"),
    MARK(0, "%!PS", "application/postscript"),
    MARK(0, "\xc5\xd0\xd3\xc6", "application/postscript"),
    MARK(0, "\x1b%-12345X", "application/vnd.hp-pcl"),
    MARK(0, "\6\6\xed\xf5\xd8\x1d\x46\xe5", "application/x-indesign"),
    MARK(60, "BOOKMOBI", "application/x-mobipocket-ebook"),
    MARK(0, "AT&TFORM", "image/vnd.djvu"),
    MARK(0, "AC10", "image/vnd.dwg"),
    MARK(0, "AutoCAD Binary DXF", "image/vnd.dxf"),
    MARK(0, "(DWF V", "model/vnd.dwf"),
    MARK(0, "8BPS\0", "image/vnd.adobe.photoshop"),
    MARK(0, "\0\0\0\x0cjP  ", "image/jp2"),
    MARK(0, "II\xbc\1", "image/jxr"),
    MARK(0, "EP*\0", "image/vnd.ms-modi"),
    MARK(40, " EMF\0\0\1\0", "image/emf"),
    MARK(0, "\xd7\xcd\xc6\x9a", "image/wmf"),
    MARK(10, "\0\x11\2\xff\x0c\0", "image/x-pict"),
    MARK(522, "\0\x11\2\xff\x0c\0", "image/x-pict"),
    MARK(128, "DICM", "application/dicom"),
    MARK(0, "OTTO\0", "font/otf"),
    MARK(0, "ttcf\0", "font/collection"),
    MARK(0, "wOFF", "font/woff"),
    MARK(0, "wOF2", "font/woff2"),
    MARK(0, "\0\1\0\0\0", "font/ttf"),
    MARK(0, "\0\0\1\0", "image/vnd.microsoft.icon"),
    MARK(0, "vhdxfile", "application/x-vhdx"),
    MARK(0, "conectix\0", "application/x-vhd"),
    MARK(0, "KDMV", "application/x-vmdk"),
    MARK(0, "QFI\xfb", "application/x-qemu-disk"),
    MARK(0, "EVF\t\r\n\xff\0", "application/x-ewf"),
    MARK(0, "\xd4\xc3\xb2\xa1", "application/vnd.tcpdump.pcap"),
};

static const Mark *find_mark(Slice head)
{
    for (const Mark *mark = MARKS; mark < MARKS + G_N_ELEMENTS(MARKS); mark++)
        if (head.size >= mark->offset + mark->size &&
            memcmp(head.data + mark->offset, mark->bytes, mark->size) == 0)
            return mark;
    return NULL;
}

const char *magic_type(Slice head)
{
    const Mark *mark = find_mark(head);
    return mark ? mark->type : NULL;
}

bool magic_is_sure(Slice head)
{
    const Mark *mark = find_mark(head);
    if (!mark)
        return false;
    /* Gzip's short mark is followed by its one method. Small numbers give the marks with zeros. */
    return g_str_equal(mark->type, "application/gzip") ? head.size > 2 && head.data[2] == 8
                                                       : mark->size > 2 && mark->bytes[0];
}
