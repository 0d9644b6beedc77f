"""The prefixes that make a link lead to another site. A dump's siteinfo file does not list them.

They follow https://meta.wikimedia.org/wiki/Interwiki_map. An unknown prefix stays part of the title.
"""


def _prefixes(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


MORE_LANGUAGES = _prefixes("""
    aa ak ann anp bbc bdr be-tarask bew btm cho cmn cz dga dk dtp egl en-simple epo fat fon gpe gsw guc gur ho
    hz iba igl ii jp kaj kge kj knc kr kus lrc lzh mh mo mos mus nan nb ng nr nup ppl rki rsk rup sgs shy syl
    tdd tig tly tok vro yue zgh zh-cn zh-tw
""")
"""Newer Wikipedias than mwconstants knows, closed ones, and other codes for a Wikipedia."""

COMMON_PREFIXES = _prefixes("""
    b c d f m n q s v w mw voy wikt commons meta species foundation incubator phab wmf wikibooks wikidata
    wikimedia wikinews wikiquote wikisource wikispecies wikiversity wikivoyage wiktionary oldwikisource arxiv
    bibcode doi google gutenberg hdl iarchive imdbname imdbtitle iso639-3 issn jstor rfc scores wikia
""")
"""Taken to hold on any wiki."""

WIKIMEDIA_PREFIXES = COMMON_PREFIXES | _prefixes("""
    acc acronym advisory antwiki appropedia aquariumwiki arbcom-zh arborwiki battlestarwiki bcnbio beacha
    betawiki betawikiversity bibliowiki botwiki boxrec bugzilla bulba c2 cache ccorg centralwikia chapter
    choralwiki citizendium communitywiki comune creativecommons creativecommonswiki dbdump dcdatabase dcw
    debian devmo dico dicoado dict dictionary diffblog discord disinfopedia dmoz dmozs donate doom_wiki
    download dpd dpla drae elibre emacswiki encyc englyphwiki enkol esolang etherpad ethnologue
    ethnologuefamily exkcd exotica fandom fanimutationwiki fedora finalfantasy finnix flickrphoto flickruser
    foldoc foundationsite freebsdman freedomdefined freenode freesoft gardenology gentoo genwiki gerrit git
    gitiles gitlab globalcontribs glottolog glottopedia googledefine googlegroups gs gucprefix guildwarswiki
    gutenbergwiki hackerspaces hammondwiki heraldik horizonlabs hrfwiki hrwiki imdbcompany infosphere irc
    ircrc ircs isni iuridictum jaglyphwiki jira kamelo karlsruhe komicawiki labsconsole lexemes liberachat
    libreplanet lingualibre linguistlist listarchive localwiki lofc lojban lokalhistoriewiki lostpedia luxo
    mail mailarchive mariowiki marveldatabase mdwiki meatball mediawikiwiki mediazilla memoryalpha metawiki
    metawikimedia metawikipedia mineralienatlas miraheze mixnmatch moinmoin mosapedia mozillawiki
    mozillazinekb mwod mwot nara nlab nost nostalgia oclc oeis oewiki olpc openlibrary openstreetmap
    openwetware organicdesign orthodoxwiki osmwiki otrs otrswiki outreach outreachwiki owasp paws petscan
    phabricator planetmath pmid pokewiki pokéwiki policy proofwiki pyrev pythoninfo quality quarry rcirc
    regiowiki rev revo rheinneckar rodovid rt scholar schoolswp schoolwiki scoutwiki securewikidc semantic-mw
    senseislibrary sep11 sharemap shoutwiki silcode slashdot sourceforge spamcheck spcom stats stewardry
    strategy strategywiki sulutil svn swtrain tardis tclerswiki tenwiki test2wiki testcommons testwiki
    testwikidata tfwiki thelemapedia theopedia ticket tmbw tolkiengateway toolforge toolhub toollabs tools
    translatewiki tswiki tviv twiki twl tyvawiki umap uncyclopedia unihan urbandict usability usemod utrs viaf
    vikidia vlos votewiki vrts vrtwiki wcna weirdgloop werelate wg wikiapiary wikiasite wikicities wikicity
    wikiconference wikiedudashboard wikifunctions wikifur wikihow wikiindex wikilivres wikilivresru wikimania
    wikinfo wikinvest wikipapers wikipedia wikipediawikipedia wikiskripta wikisophia wikisp wikispore wikispot
    wikitech wikiti wikitrek wikiwikiweb wm2005 wm2006 wm2007 wm2008 wm2009 wm2010 wm2011 wm2012 wm2013 wm2014
    wm2015 wm2016 wm2017 wm2018 wmam wmania wmar wmat wmau wmbd wmbe wmbr wmca wmch wmcl wmcn wmco wmcz
    wmcz_docs wmcz_old wmdc wmde wmdeblog wmdk wmdoc wmec wmee wmes wmet wmfblog wmfdashboard wmfi wmfr wmge
    wmhi wmhk wmhu wmid wmil wmin wmit wmke wmmk wmmx wmnl wmno wmnoc wmnoch wmnyc wmpa-us wmph wmpl wmplsite
    wmpt wmpunjabi wmromd wmrs wmru wmse wmsk wmteam wmtr wmtw wmua wmuk wmve wmza wookieepedia wowwiki
    wplibrary wurmpedia xkcd xtools zum
""")
