"""What the names of columns and their values suggest. Each is evidence to weigh, never proof."""

import re


def _any_of(words: str) -> re.Pattern[str]:
    """Matches any of these as a whole word. `*` stands for any letters, and `_` for a space."""
    choices = "|".join(words.split()).replace("*", r"\w*").replace("_", " ")
    return re.compile(rf"\b(?:{choices})\b")


# Names of the arm's column.
ARM = _any_of("""variant* variation* variacao arms? treat treated treatments? treatmnt trt trtmt tx
    rx condition cond condicion bucket cell assign* allocation randomi[sz]* intervention ab a_b
    abtest* holdout ^is_control$ ^control$ tratamiento tratamento traitement behandlung вариант
    (test|exp|experiment|experimental|study|treat|control)_?(group|grp|version|cohort)""")
GROUP = _any_of("groups? grp gruppe groupe grupo gruppo groep группа version versao")
MAYBE_ARM = _any_of("""test exp experiment* exposed exposure cohort split branch campaign ad
    creative headline subject page landing design layout banner button offer promo* message email
    template treat* drug dose therapy method program* algorithm model strategy policy
    feature_flag""")
# Names of arms.
CONTROL = _any_of("""control* ctrl* ctl cntrl kontrol* temoin контрол* original baseline placebo
    holdout hold_out untreated sham psa""")
MAYBE_CONTROL = _any_of("""old existing current default standard usual tau legacy classic base
    champion con alt off none ^no ^not ^non without""")
TREATMENT = _any_of("""treat* trt trmt test* variant* variation* exp experiment* exposed new neu
    challenger intervention active""")
ARM_IN_HEADER = _any_of("""(variant|variation|version|group|page)_[a-e1-9] variant variation
    (control|ctrl|original|placebo|test|treatment|treated|experiment)(_group)? ^[abc] [ab]$""")

# Names of columns that tell rows or units apart.
PERSON = _any_of("""user* uid visitor* customer* cust client* player* member* account* subscriber*
    participant* distinct_id subject* patient* student* respondent* person* recipient* driver*
    donor* pid""")
CLUSTER = _any_of("""store* shop* branch* school* class classroom clinic* hospital* village* site
    outlet* account* company org organi[sz]ation team* household* cluster* market* city geo""")
TEST = _any_of("tests? experiments? exp study trial flag(?=_key)")
ROW_NUMBER = _any_of(r"""^column_\d+$ ^unnamed index idx ^rows?$ rownames row_(no|num*) _row$ ^obs$
    ^no$ ^nr$ ^s_?no$ ^sr_no$ serial""")
PLACE = _any_of("lat latitude lon long$ lng longitude coord* zip* postcode postal* fips ip phone")
CALENDAR = _any_of("""^(year|month|week|day|hour|quarter|period|wave|visit|round)$ weekday dow
    day_of hour_of _(year|month|week|hour)$ timestamp date datetime""")
DATE = _any_of("date datum fecha timestamp datetime dt ds ts day ^time$ at$")
WHEN = _any_of("timestamp datetime date time ts dt at on")
LATER = _any_of("last end* updated closed")
DELIVERY = _any_of("received sent upload* processed loaded server uuid original")
ENTRY = _any_of("assign* expos* enrol* entry start* first visit* ^date$ ^day$ ^timestamp$ datum")
EXPOSURE = _any_of("assign* expos* enrol* allocat* bucket* randomi*")
PROPERTIES = re.compile(r"^\w*properties\.")  # before the names of an event's own fields
JOINING = _any_of("sign_?up* signed regist* joined")
# What tells the files of one log apart.
SERIAL = _any_of(r"""\d+ part jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)?
    sep(t|tember)? oct(ober)? nov(ember)? dec(ember)?""")
# Columns that survey tools add to every export.
SURVEY_ID = _any_of("^(response|respondent)_id$")
SURVEY_RECORD = _any_of("""^status$ ^progress$ ^finished$ ^duration_in_seconds$ recaptcha
    ^distribution_channel$ ^user_language$ ^collector consent first_click last_click page_submit
    click_count""")

# Names of a column of sizes.
UNITS = _any_of("""^n$ ^size$ sample_size ^samples?$ users visitors recipients participants subjects
    customers units people patients besucher nutzer visiteurs visitantes usuarios""")
EXPOSURES = _any_of("""impressions? impr sessions visits views pageviews sent sends deliver* trials
    exposures traffic reach ^total$""")
SUBSET = _any_of("new returning engaged")
FIRST_STEP = _any_of("^(visit|visited|view|viewed|pageview|page_view|exposed|assigned|landing)$")
SHARE = _any_of("rate ratio ctr cvr cr pct percent* share")
AVERAGE = _any_of("mean avg average")
QUOTIENT = _any_of("per cpc cpm cpa cpl cpv roas frequency")
SETTING = _any_of("budget bid")
IMPRESSIONS = _any_of("impressions? impr impressionen impresiones reach")
RESULT = _any_of("results?")
DISTINCT = _any_of("unique distinct")
TOTAL = _any_of("total all")
SD = _any_of("sd std stdev stddev")
VARIANCE = _any_of("var variance")

# Names of what is fixed before a test.
BEFORE = _any_of("""pre pretest* preperiod prior previous prev before baseline base hist* past
    initial last_(year|month|week)""")
SURELY_TRAIT = _any_of("since tenure ^years age$ risk credit propensity predicted")
TRAIT = _any_of("""age* gender sex male female race* ethnic* black white hisp* married marital educ*
    income employ* birth* born dob height bmi tenure recency since country region state city
    location geo zone urban rural language lang locale device* browser os platform channel source
    medium referrer segment tier plan site cent(er|re) block* strat* school village type category
    new_(user|customer|visitor) returning newbie smok* religion party market land pais
    logged""")
TRAIT_VALUE = _any_of("""male female mobile desktop tablet ios android chrome safari firefox
    (mon|tues|wednes|thurs|fri|satur|sun)day returning organic""")

# Names of outcomes, from what a test is usually run for down to what is merely measured.
MAIN_GOAL = _any_of("conver* purchas* bought outcome primary")
GOAL = _any_of("""conver* conv purchas* bought buy* orders? ordered paid signup* sign(ed)?_ups?
    subscri(be|bed|ption|ptions) regist* enrolled enrollments? booked bookings? donat* success
    successes successful$ outcome primary ^y$ ^target$ transactions? payments? key_events
    kaufe? bestellung* achats? compras?""")
MONEY = _any_of("revenue rev sales spend spent amount value gmv arpu profit umsatz cost kosten")
COST = _any_of("cost spend spent kosten")
RESPONSE = _any_of("""click* retention retained renew* churn* respon(se|ses|ded) repl(y|ied|ies)
    results? complet* install* activat* upgrad* leads? call callback voted turnout take_?up checkout
    improv* cured? surviv* death died dead relapse* recur* post posttest* after final""")
MEASURE = _any_of(r"""open* carts? bounce* engage* time_(on|spent) duration seconds sec minutes
    latency load ms score rating satisf* nps sessions? views? pageviews visit* event_count events
    pages rounds *rounds errors? refund* cancel* unsub* change gain loss decrease increase yield
    ^q_\d+$""")
EVENT = _any_of("events? actions? outcome status results? response decision")
EVENT_KIND = _any_of("events? actions? activity goal ^(type|name|kind)$")
STEP = _any_of("events? actions? steps? stage goal metric kpi")
HARM = _any_of("""bounce* churn* cancel* unsub* refund* errors? fail* crash* complain* abandon*
    latency load ms death died dead mortality relapse* recur* adverse""")
AVERAGED = _any_of("latency load ms score rating satisf* nps rate pct percent* avg mean")
SUCCESS = _any_of("""purchas* order* paid conver* sign_?up* subscri* success* complet* bought buy
    booked won yes ja oui si survived alive improved cured""")
MAYBE_SUCCESS = _any_of("click* open* accept* approv* pass* respond* retained")
WON = _any_of("^(1|true|yes|ja|success|successes|won|wins|passed|converted)$")
LOST = _any_of("^(0|false|no|nein|fail|failed|failures?|lost|losses|unconverted)$")
NUMBER_OF = _any_of("^no_of")
NEGATION = _any_of("no not non didn didnt never without nein")
