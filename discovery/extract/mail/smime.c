#include "discovery/extract/mail/smime.h"

#include "base/fault.h"
#include "discovery/extract/extractor.h"

#include <openssl/cms.h>
#include <openssl/err.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

struct Smime {
    CMS_ContentInfo *info;
};

Smime *smime_open(Slice bytes)
{
    /* The sandbox would refuse the library its configuration file. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    CMS_ContentInfo *info = d2i_CMS_ContentInfo(NULL, &bytes.data, (long)bytes.size);
    ERR_clear_error();
    return info ? g_memdup2(&(Smime){info}, sizeof(Smime)) : NULL;
}

static int kind_of(const Smime *smime)
{
    return OBJ_obj2nid(CMS_get0_type(smime->info));
}

bool smime_is_encrypted(const Smime *smime)
{
    int kind = kind_of(smime);
    return kind == NID_pkcs7_enveloped || kind == NID_pkcs7_encrypted ||
           kind == NID_pkcs7_signedAndEnveloped || kind == NID_id_smime_ct_authEnvelopedData;
}

Slice smime_content(const Smime *smime)
{
    ASN1_OCTET_STRING **content =
        kind_of(smime) == NID_pkcs7_signed ? CMS_get0_content(smime->info) : NULL;
    if (!content || !*content)
        return (Slice){0};
    return slice_of(ASN1_STRING_get0_data(*content), (size_t)ASN1_STRING_length(*content));
}

void smime_put_signers(const Smime *smime, Output *output)
{
    STACK_OF(X509) *certificates = CMS_get1_certs(smime->info);
    for (int i = 0; i < sk_X509_num(certificates); i++) {
        g_autoptr(BIO) line = BIO_new(BIO_s_mem());
        BIO_puts(line, "Certificate: ");
        X509_NAME_print_ex(line, X509_get_subject_name(sk_X509_value(certificates, i)), 0,
                           XN_FLAG_SEP_CPLUS_SPC | ASN1_STRFLGS_UTF8_CONVERT);
        BIO_puts(line, "\n");
        char *text = NULL;
        long size = BIO_get_mem_data(line, &text);
        output_text(output, slice_of(text, (size_t)size));
    }
    sk_X509_pop_free(certificates, X509_free);
    ERR_clear_error();
}

void smime_free(Smime *smime)
{
    CMS_ContentInfo_free(smime->info);
    g_free(smime);
}

/* A sequence that opens with an identifier of PKCS #7, or of S/MIME's later kinds. */
static Match match_smime(const Input *input)
{
    Slice head = input->head;
    if (head.size < 24 || head.data[0] != 0x30 || head.data[1] > 0x88)
        return MATCH_NONE;
    Slice first = slice_from(head, head.data[1] > 0x80 ? 2U + (head.data[1] & 0x7fU) : 2);
    return slice_starts(first, "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07") ||
                   slice_starts(first, "\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01")
               ? MATCH_EXACT
               : MATCH_NONE;
}

static bool extract_smime(const Input *input, Output *output, GError **error)
{
    g_autoptr(Smime) smime = smime_open(input_map(input));
    if (!smime)
        return fail(error, FAULT_DAMAGED, "its S/MIME structure is cut short or malformed");
    Slice content = smime_content(smime);
    if (smime_is_encrypted(smime))
        output_reason(output, REASON_ENCRYPTED, "it is encrypted with S/MIME");
    else if (kind_of(smime) != NID_pkcs7_signed)
        output_reason(output, REASON_UNSUPPORTED, "there is no reader for S/MIME of the kind %s",
                      OBJ_nid2ln(kind_of(smime)));
    else if (content.size)
        output_child(output, &(Child){.name = "signed-content", .place = "1"},
                     source_of_slice(&content));
    else
        output_type(output, "application/pkcs7-signature");
    smime_put_signers(smime, output);
    return true;
}

const Extractor extractor_smime = {
    .name = "smime",
    .version = 1,
    .type = "application/pkcs7-mime",
    .match = match_smime,
    .extract = extract_smime,
};
