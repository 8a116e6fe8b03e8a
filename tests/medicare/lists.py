"""Invented facilities, under CMS's headers."""

HOSPITALS = """\
Facility ID,Facility Name,Address,City/Town,State,ZIP,Telephone Number,Emergency Services,\
Hospital overall rating
1,QUIET CLINIC,1 ELM ST,SAINT LOUIS,MO,63101,(314) 555-0101,No,5
2,ST. MARY'S HOSPITAL OF THE OZARKS,2 NW 3RD AVE,ST. LOUIS,MO,63110,3145550102,Yes,Not Available
3,MCKAY VA MEDICAL CTR,3 OAK RD,SPRINGFIELD,IL,62701,,Yes,3
4,RIVER HOSPITAL,4 PINE RD,SPRINGFIELD,MA,01104,,Yes,3
5,Café Hill Hospital,5 Bay St,Port Washington,NY,11050,,Yes,2
6,LAKESIDE HOSPITAL,6 SHORE DR,COEUR D ALENE,ID,83814,,Yes,4
7,BAY HOSPITAL,7 FOG ST,SAN FRANCISCO,CA,94110,,Yes,4
8,ESTUARY HOSPITAL,8 PORT ST,OAKLAND,CA,94609,,Yes,1
"""
NURSING_HOMES = """\
CMS Certification Number (CCN),Provider Name,Provider Address,City/Town,State,ZIP Code,\
Telephone Number,Overall Rating
11,PRAIRIE MANOR,6 WHEAT LN,LIBERAL,KS,67901,,
12,OAK TREE MANOR,1 ACORN LN,OAKLAND,CA,94609,,
13,OTHER OAK MANOR,2 ACORN LN,OAKLAND,MD,21550,,
14,LAKEVIEW GARDENS,1 LAKE ST,CHICAGO,IL,60614,,1
""" + "".join(f"2{n},MANOR {n},{n} ELM ST,CHICAGO,IL,60614,312555000{n},4\n" for n in range(1, 10))
HOME_HEALTH = """\
CMS Certification Number (CCN),Provider Name,Address,City/Town,State,ZIP Code
31,VISITING FRIENDS,3 HILL ST,OAKLAND,CA,94609
"""
FILES = {"hospitals.csv": HOSPITALS, "homes.CSV": NURSING_HOMES, "agencies.csv": HOME_HEALTH}
# With the further columns of CMS's full files.
FULLER_FILES = {
    "fresno-hospitals.csv": """\
Facility Name,Address,City/Town,State,ZIP Code,Telephone Number,Hospital Type,Hospital Ownership,\
Emergency Services,Meets criteria for birthing friendly designation,Hospital overall rating
RAISIN GENERAL,1 VINE AVE,FRESNO,CA,93720,5595550101,Acute Care Hospitals,Proprietary,Yes,Y,3
SEQUOIA CLINIC,2 GROVE RD,FRESNO,CA,93701,5595550102,Acute Care Hospitals,Physician,Yes,,2
CALM WATERS,3 POND WAY,FRESNO,CA,93711,5595550103,Psychiatric,Government - State,No,,5
ORCHARD HOSPITAL,4 PLUM ST,SELMA,CA,93662,5595550104,Childrens,Voluntary non-profit - Other,Yes,,4
RAISIN GENERAL,9 BAY RD,TAMPA,FL,33606,8135550109,Acute Care Hospitals,Proprietary,Yes,,1
""",
    "fresno-homes.csv": """\
Provider Name,Provider Address,City/Town,State,ZIP Code,Ownership Type,Number of Certified Beds,\
Provider Type,Overall Rating
FIG GARDEN REST,5 FIG AVE,FRESNO,CA,93704,Non profit - Other,120,Medicare and Medicaid,5
ALMOND COURT,6 NUT LN,FRESNO,CA,93706,For profit - Corporation,48,Medicare,4
""",
    "fresno-agencies.csv": """\
Provider Name,Address,City/Town,State,ZIP Code,Type of Ownership,Offers Nursing Care Services,\
Offers Physical Therapy Services,Offers Speech Pathology Services
VALLEY CALLERS,7 MAIN ST,FRESNO,CA,93721,-,Yes,Yes,No
""",
}
