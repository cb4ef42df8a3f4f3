"""The words that publishers use, in many languages. Patterns match text that `fold` has seen."""

import re
import unicodedata
from functools import cached_property, lru_cache

from epiwhatif.core.quantity import Signal

_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


def fold(text: object) -> str:
    """Lower case without accents, with camelCase and snake_case split into words."""
    spaced = _CAMEL_HUMP.sub(" ", str(text))
    if not spaced.isascii():
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
        spaced = unicodedata.normalize("NFC", bare)
    return " ".join(spaced.casefold().replace("_", " ").split())


class Words:
    """`whole` words must stand alone; `parts` may lie inside a word. A + stands for a space."""

    def __init__(self, whole: str, parts: str = "") -> None:
        options = [rf"(?<![^\W\d])(?:{'|'.join(whole.split())})(?![^\W\d])", *parts.split()]
        self._pattern = "|".join(options).replace("+", "[ .-]?")

    def __call__(self, text: object) -> bool:
        return bool(self._compiled.search(fold(text)))

    def __or__(self, other: "Words") -> "Words":
        either = Words("")
        either._pattern = f"{self._pattern}|{other._pattern}"
        return either

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._pattern)


BLANK_MARKS = frozenset(
    {"", "-", "--", "–", "—", ".", "..", "...", "…", ":", "?", "x", "na", "n/a", "n.a.", "n.a"}
    | {"nan", "nat", "null", "none", "nd", "n/d", "n.d.", "s/d", "s/i", "nr", "k.a.", "u", "nn"}
    | {"missing", "unknown", "not reported", "not available", "no data", "[x]", "[z]", "[u]"}
    | {"#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!", "<na>", "\\n"}
)
DASHES = frozenset({"-", "–", "—"})
SUPPRESSED_MARKS = frozenset(
    {"*", "**", "***", "†", "‡", "^", "~", "s", "c", "[c]", "[s]", "supp", "suppressed", "masked"}
)

# Time
DATE = Words(
    "dt dat data day dia jour tag giorno dag time timestamp tarih tanggal ngay pvm dato onset ds",
    r"(?<!up)date datum fecha дата 日付 日期 年月日 날짜 일자 日$ 일$ วันที่ week+(end|start|begin)",
)
DAY = Words("t d day days dia dias jour tag giorno dag time step день 日 일")
WEEK = Words(
    "wk w se sem kw ew epiwk semepi uge uke hafta minggu 주 주차",
    "(?<!bi)week semana semaine woche settimana vecka viikko tyden tydzien недел 週 周",
)
MONTH = Words("mes mois mese mon mm maand ay 月 월", "month monat месяц 年月$ 月份")
YEAR = Words(
    "yr yyyy ano anio anno an ar aar rok vuosi yil год 年 년 연도",
    "year annee jahr jaar 年$ 年度 年份",
)
SEASON = Words("season saison temporada stagione seizoen", "シーズン")
START = Words(
    "from von desde w/c wc du od ini inise", "start begin commenc inici debut inizio anfang 開始"
)
END = Words(
    "to bis hasta fin fim fine w/e au ende? ending ended", "week+end enddate termin report 終了"
)
MMWR = Words(
    "cdc se ew epi ili hhs time+value", "mmwr epi+w epi+y epidemiol semana semepi ilitotal 週別"
)
ISO = Words("kw", r"\biso woche semaine settimana")
BIRTH = Words("dob", "birth nacim nascim naissance geburt nascita")
PUBLISHED = Words(
    "as+(of|at) stand issue issued version vintage snapshot release released",
    "updat modif extract refresh download export generated publication published actualiz atualiz "
    "datenstand",
)
ONSET = Words(
    "sin+pri fis ini+sin refdatum",
    "onset symptom sintom erkrank prodrom rash episode illness ziektedag 発症 發病 发病 발병",
)
SPECIMEN = Words(
    "test+date date+of+test", "specimen sampl swab collect prelev muestra coleta prelievo 採取"
)
REPORT = Words(
    "not", "report notif melde declar publi receiv segnala registr 報告 公表 通報 报告 신고"
)
VERSION = Words("as+of stand issue issued version vintage snapshot release", "datenstand")
DELAY = Words("lag delay verzug retard retraso")
LATER_EVENT = Words("entry entered", "confirm diagnos result")

# What a column of numbers holds
CASES = Words(
    "n cas casi caso casos cases count counts value valor freq frequency incidence i number total "
    "observation",
    "case+count anzahl fae?lle fallzahl aantal positiv confirm infect admission nombre cantidad "
    "przypad pripad случа 数 數 확진",
)
IDENTIFIER = Words(
    "id ids uid code cod codes fips geoid objectid fid index idx key zip postcode iso lat lon lng "
    "^long$ ags ibge ubigeo nuts dep reg mrn row unnamed serial case+(no|num|number) 番号 编号",
    r"geo+value codi[gc] latit longit geocod identif ^no\.?$ ^nr\.?$ ^#$ コード",
)
PERSONS = ("case", "caso", "cas", "fall", "patient", "paciente", "participant", "subject")
AGE = Words(
    "age ages edad idade eta alter agegroup leeftijd wiek vek 年齢 年代 年齡 年龄 나이",
    "altersgr etari",
)
SEX = Words("sex sexo sexe sesso gender genero male geschlecht geslacht 性別 性别 성별")
POPULATION = Words("pop", "populat poblac populac popolaz einwohner bevolk habitant inwoner 人口")
RATE = Words(
    "rate rates ratio pct perc avg mean average tasa taxa taux tasso smoothed",
    "% percent porcent pourcent prozent inzidenz incidencia 100+000 "
    "100k positivity per+(1|mil|capita) 率",
)
PEOPLE = Words(
    "n cas casi casos? cases? counts? fae?lle visits patients deaths? admissions? people infected",
    "anzahl aantal fallzahl",
)
PERCENT = Words("pct perc pc", r"% percent porcent pourcent prozent procent")
FRACTION = Words("prop fraction", "proportion proporc")
SHARE = FRACTION | Words(
    "share relative anteil wili ^ili$ tp",
    "positivit positivid positiv(e|en)?+(rate|quote|anteil) 陽性率",
)
PER_HEAD = Words(
    "rate rates ratio tasa taxa taux tasso inc100",
    "inzidenz (ili|ari|consultation)rate 100+000 100+k "
    "per+(1|mil|capita|hundred|thousand|sentinel) 率 定点当",
)
INCIDENCE = Words("inc incidence incidencia incidenza admissions")
WASTEWATER = Words(
    "conc copies gc rna ww wval pmmo+v",
    "waste+water sewage sewer abwasser eaux+usees aguas+resid rioolwater concentra konzentra "
    "viral+(load|activity) viruslast genkopien flowpop",
)
ADMISSIONS = Words(
    "hosp adm admits ingresos internacoes",
    "admission admitted newadm hospitali[sz]a hospitalisier hospitalized+increase opname 新規入院",
)
DEATHS = Words(
    "deaths? dead died obitos?", "fallecid muertes defunc deces deced todes verstorb 死亡"
)
TRAILING_MEAN = Words(
    "smoothed 7+dav ma7 7+d?ma (avg|mean)+7",
    r"(rolling|moving|trailing|7+d(ays?)?|seven+day).*(avg|mean|average) (avg|mean|average).*7+d "
    "media+m[oó][bv] moyenne+(glissante|mobile) gleitend 7+tage+mittel (cases|deaths)+avg",
)
DENOMINATOR = Words(
    "tests tested specimens samples denominator denom pruebas testungen tamponi",
    "sample+size total+(patients|visits|specimens|consultations) (num|all)+(patients|visits)",
)
POSITIVE = Words("pos cases detections numerator num+ili ilitotal", "positiv detected")
STATISTIC = Words(
    "stderr sd ci lower upper lcl ucl low high lag delay direction quantile missing",
    "sample+size std+err schranke",
)
IMPORTED = Words(
    "imported importad[oa]s? importes? importiert abroad overseas travel+(related|associated) "
    "^travel(l?ed|+cases)?$"
)
WINDOW = re.compile(
    r"(?<![\d.,-])(7|14|28|seven)[ -]?(?:d|dav|dma|dsum|days?|dias|jours|t|tage)(?![a-z])"
    r"|(?:last|past|avg|mean|sum|ma) ?(7|14|28)$"
)
"""The days that a trailing sum or average covers."""
WEEKLY_SUM = Words(
    "weekly wochentlich semanales", "(per|last|past|previous)+week rolling+sum glissant"
)
PATHOGENS = {
    "influenza": Words("(flu|grippe|influenza)(?!+like)", "influenzafa"),
    "covid-19": Words("sars+cov", "covid"),
    "rsv": Words("rsv vrs vsr"),
    "measles": Words("measles masern rougeole sarampion sarampo"),
    "mpox": Words("mpox monkeypox"),
    "norovirus": Words("noro(virus)?"),
    "pertussis": Words("pertussis whooping+cough keuchhusten coqueluche"),
    **{name: Words(name) for name in ("ebola", "dengue", "zika", "cholera")},
    "": Words("hmpv sars(?!+cov)", "metapneumo rhinov adenov parainfl"),
}
"""By the name of the preset. Those that have none are under ""."""
STILL_REPORTING = Words("incomplete", "reporting+delay+period")
_NOT_THAT_PATHOGEN = Words(
    "non not without excl(uding)? except other negative like long para avian bird stomach german "
    r"h\W*(influenza|flu) h[579](n\d)?",
    "vaccin haemoph",
)
COMPLETE = Words("^((data|is)+)?complete$")
SO_FAR = Words(
    "(reported|notified|received)+(so+far|to+date) (reporta|notifica)d[oa]s+(ate|hasta) "
    "bisher+(gemeldet|ubermittelt)(en?)?"
)
"""Either a running total, or each period's count before its late reports."""
CUMULATIVE = Words(
    "cum ytd to+date running+total so+far", "cumul kumul acum cumsum 累計 累计 累積 누적 накоп"
)
NEW = Words(
    "new daily weekly monthly semanales incidence incident neue? neuen nieuwe? nye nya nowe nove",
    "nuev[oa]s nov[oa]s nuovi nouveau nouvelles diari quotidien taglich neuinf ^newcase 新規 新增 "
    "単日 신규 новы",
)
PREVALENCE = Words(
    "active activos ativos actifs aktive? current currently census inpatients "
    "in+(bed|hospital|icu)",
    "prevalen occup attualmente totale+positivi ricoverati 現在 入院中 现有",
)

# What a column of labels holds
PLACE = Words(
    "state estado uf land area city pais pays prname geo entity site standort "
    "place lugar ort board zone",
    "geograph countr count(y|ies) region provin distri[ck] municip "
    "location depart?[ae]ment prefect "
    "bundesland kanton canton kreis comun jurisdic 都道府県 省",
)
COUNTRY = Words("pais pays", "countr")
SUBNATIONAL = Words(
    "state land uf", "region provin prname canton kanton bundesland depart board county"
)
PLACE_TIER = Words(
    "maille", "(area|geo|geography|location|place|region|jurisdiction)+(type|level) granularit"
)
TIER = PLACE_TIER | Words("level tier nivel niveau ebene", "aggregat")
MEASURE = Words(
    "metric measure field label variable target units? statistic series signal virus erreger "
    "syndrome",
    "indicat indicad indikat outcome+type case+type data+type disease pathogen$ enfermedad maladie "
    "krankheit ^erkrankung$ doenca agravo evento",
)
OTHER_MEASURE = Words(
    "deaths? dead died tests? tested recovered recoveries cured rate percent cumulative obitos",
    "fallecid muertes defunc deces deced todes verstorb recuperad genesen guariti hospitali 死亡",
)
STATUS = Words("status estado statut", "classif clasif result case+def")
CONFIRMED = Words("detected", "positi[vf] confirm")
NEGATIVE = Words("negative negativ[oa]? negatif")
DISCARDED = Words("discarded descartad[oa] not+a+case non+case ruled+out excluded")
NOT_A_CASE = DISCARDED | NEGATIVE | Words("omit+error duplicate")

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|totalt|totaux|totales)\b.*|.*\b(total|overall)\)?"
    r"|(all|alle|tous|toutes|tod[oa]s|tutt[ie]|both|ambos)(?! other)( .*)?|.*gesamt|gesamt.*"
    r"|sum|summe|suma|soma|ensemble|celkem|razem|ogolem|toplam|yhteensa|i alt|всего|итого"
    r"|(age ?)?00?\+|world|global|nation(al|wide)?|nacional|statewide|citywide|bundesweit"
    r"|entire network|eu/eea|cala polska|caly kraj"
    r"|合計|合计|総数|総計|总计|總計|計|全国|全國|합계|전국|계"
)
_COUNTRIES = re.compile(
    "us|usa|united states( of america)?|uk|united kingdom|great britain|england|scotland|wales"
    "|northern ireland|ireland|canada|australia|aus|new zealand|deutschland|germany|bundesgebiet"
    "|osterreich|austria|schweiz|suisse|switzerland|ch|chfl|france( entiere)?|italia|italy|espana"
    "|spain|portugal|nederland|netherlands|belgi(e|que|um)|danmark|denmark|norge|norway|sverige"
    "|riket|sweden|suomi|finland|polska|poland|bra[sz]il|argentina|chile|colombia|peru|india|japan"
    "|china|korea|malaysia|indonesia|south africa|nigeria|eu|eu/eea|europe|africa|asia|americas"
)


def measured_signal(text: str) -> Signal | None:
    """The signal that a header names, if it is not a count."""
    if WASTEWATER(text):
        return "wastewater"
    if PERCENT(text) or SHARE(text):
        return "share"
    return "rate" if PER_HEAD(text) else None


def counted_signal(text: str) -> Signal | None:
    return "deaths" if DEATHS(text) else "admissions" if ADMISSIONS(text) else None


def pathogen_named_in(text: str) -> str | None:
    """The preset's name, if the text speaks of that pathogen and no other."""
    named = [name for name, says in PATHOGENS.items() if says(text)]
    return (named[0] or None) if len(named) == 1 and not _NOT_THAT_PATHOGEN(text) else None


def names_a_measure(text: str) -> bool:
    named = any(says(text) for says in (CASES, PEOPLE, OTHER_MEASURE, DENOMINATOR, CUMULATIVE))
    return named or bool(measured_signal(text) or counted_signal(text))


def is_yes(label: str) -> bool:
    return fold(label) in ("1", "y", "yes", "t", "true", "si", "sim", "oui", "ja")


def is_no(label: str) -> bool:
    return fold(label) in ("0", "n", "no", "f", "false", "nao", "non", "nein")


def marks_import(header: str, label: str) -> bool:
    if IMPORTED(header) and is_yes(label):
        return True
    return IMPORTED(label) and not re.search(r"\b(not?|non|linked|contact)\b", fold(label))


def is_case_id(header: str) -> bool:
    """Unlike the id of a household, a sample or a place."""
    person = (
        "(case|caso|cas|fall|patient|paciente|person|record|subject|participant|study|client|nhs"
        "|investigation|unique)"
    )
    number = r"(id|uid|identifier|no\.?|nr|number|num|code|ref|reference|#)"
    forms = f"u{{0,2}}id|e?pid|mrn|{person}[ .-]?{number}|{number}[ .-]?(de |do |du )?{person}"
    return bool(re.fullmatch(forms, fold(header)))


def is_total(label: object) -> bool:
    return bool(_TOTAL.fullmatch(fold(label).strip(" :*.")))


def is_country(label: str) -> bool:
    """The names that stand for a national total among regions, in the commonest exports."""
    return bool(_COUNTRIES.fullmatch(fold(label)))


_MONTH_NAMES = (
    "january janvier janner enero janeiro gennaio januari styczen stycznia ocak январь января",
    "february fevrier febrero fevereiro febbraio februari luty lutego subat февраль февраля",
    "march mars marz maerz mrz marzo marco maart mrt maret marts marzec marca mart "
    "martie март марта",
    "april avril abril aprile aprilie kwiecien kwietnia nisan апрель апреля",
    "may mai mayo maio maggio mei maj maja mayıs маи мая",
    "june juin juni junio junho giugno iunie czerwiec czerwca haziran июнь июня",
    "july juillet juli julio julho luglio iulie lipiec lipca temmuz июль июля",
    "august aout agosto augustus augusti agustus sierpien sierpnia agustos август августа",
    "september septembre septiembre setiembre setembro settembre wrzesien wrzesnia "
    "eylul сентябрь сентября",
    "october octobre oktober octubre outubro ottobre pazdziernik pazdziernika ekim октябрь октября",
    "november novembre noviembre novembro listopad listopada kasım ноябрь ноября",
    "december decembre dezember diciembre dezembro dicembre desember grudzien grudnia"
    " aralık декабрь декабря",
)


@lru_cache(maxsize=1)
def _month_prefixes() -> dict[str, int]:
    months: dict[str, set[int]] = {}
    for month, names in enumerate(_MONTH_NAMES, 1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                months.setdefault(name[:length], set()).add(month)
    return {prefix: min(found) for prefix, found in months.items() if len(found) == 1}


def month_number(word: str) -> int | None:
    """The month that a folded name or its abbreviation stands for."""
    return _month_prefixes().get(word)
