"""What the names in and around an expression table are known to mean. Most apply to `plain` names."""

import re

GENE = re.compile(
    r"idref|identifier|phenotypeid"
    r"|((entrez|ensembl|hgnc|hugo|mgi|ncbi|external|uni)?(gene|probe|probeset|feature|transcript|symbol|locus|locustag"
    r"|orf)s?|entrez|ensembl|refseq|locuslink|tracking|target)(id|name|symbol|stableid)?s?"
)
SAMPLE = re.compile(r"(sample|cell|barcode|strain|condition|experiment|patient|subject|donor)s?(id|name)?s?")
LABEL = re.compile(rf"{GENE.pattern}|{SAMPLE.pattern}||id|ids|name|names|index|rownames|rowname|unnamed0|x")
LOCATION = re.compile(r"chr|chrom|chromosome(name)?|seqnames?|strand")
ANNOTATION = re.compile(
    rf"{GENE.pattern}|{LOCATION.pattern}|(gene|transcript|eff|effective|exon)?(length|width)(bp)?|gccontent|description"
    r"|gweight|(gene|transcript|tx|chrom)(start|end|stop)(bp|position)?|(start|end|stop)(bp|pos|position)"
)
STATISTIC = re.compile(
    r".*(foldchange|log2?fc|pval|padj|qval|basemean).*|fdr.*|.*fdr|lfcse|aveexpr|logcpm|stdev|variance|median"
)
# Also plausible as samples, so these are statistics only to the right of another.
SHORT_STATISTIC = re.compile(r"t|b|f|p|lr|fc|se|sd|stat")
MEASURE = re.compile(
    r"((tpm|fpkm|fpkmuq)?unstranded|stranded(first|second)|(expected|est|raw|read|normalized)?counts?|numreads|cov"
    r"|coverage|(pme)?(tpm|[fr]pkm)(conflo|confhi)?|cpm|isopct|scaledestimate)"
)

# These apply to names as they are written.
OTHER_ID = re.compile(r"GI|.*([a-z_. ]ID|[_. ][Ii]d)")
SAMPLE_NAME = re.compile(
    r".*[ACGT]{12}.*|(GSM|[SED]RR)\d+.*|(TCGA|GTEX)[-.].*|(?i:sample|cell|patient|donor)[-_. ]?\d+"
)
GENE_NAME = re.compile(r"ENS[A-Z]*[GT]\d{11}.*|FBgn\d+|WBGene\d+|AT[1-5]G\d{5}|\d+(_[a-z])?_at")
COUNTER_TOTAL = r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
TOTAL = rf"{COUNTER_TOTAL}|(?i:(grand )?totals?|sum|mean|average):?"
DATE = (
    r"(?i:\d\d?[-. ](mar|apr|sep|oct|nov|dec|feb)([-. ]\d+)?|(mar|apr|sep|oct|nov|dec|feb)-\d\d)"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d{2,4}"
)
