-- A store of version 2. Every later release must open it, so it is never edited.
BEGIN TRANSACTION;
CREATE TABLE surefoot_change_counts (
	recipe TEXT NOT NULL,
	url TEXT NOT NULL,
	most INTEGER NOT NULL,
	PRIMARY KEY (recipe, url)
);
INSERT INTO "surefoot_change_counts" VALUES('write-off','https://office.example/',2);
INSERT INTO "surefoot_change_counts" VALUES('click Delete in the row of Bob Lind','https://office.example/',1);
CREATE TABLE surefoot_changes (
	run_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	at DOUBLE NOT NULL,
	site TEXT NOT NULL,
	recipe TEXT NOT NULL,
	label TEXT NOT NULL,
	status TEXT NOT NULL,
	reason TEXT NOT NULL,
	writes JSON NOT NULL,
	PRIMARY KEY (run_id, number)
);
INSERT INTO "surefoot_changes" VALUES('20270103-035606-803d06',1,1.79894856761710810657e+09,'office.example','write-off','Write off INV-100','proved','','[{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": "", "fields": {"id": "INV-100"}}]');
INSERT INTO "surefoot_changes" VALUES('20270103-035606-803d06',2,1.79894856775866174691e+09,'office.example','write-off','Write off INV-101','proved','','[{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": "", "fields": {"id": "INV-101"}}]');
INSERT INTO "surefoot_changes" VALUES('20270103-035608-bb5368',1,1.79894857125712513928e+09,'office.example','write-off','Write off INV-102','proved','','[{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": "", "fields": {"id": "INV-102"}}]');
INSERT INTO "surefoot_changes" VALUES('20270103-035608-bb5368',2,1.7989485715495054722e+09,'office.example','write-off','Write off INV-103','lost','it is still needed when the pages are loaded afresh','[{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": "", "fields": {"id": "INV-103"}}]');
INSERT INTO "surefoot_changes" VALUES('20270103-035617-735cbe',1,1.79894857971317076675e+09,'office.example','click Delete in the row of Bob Lind','click "Delete" for Bob Lind | bob.lind@example.com','accepted','','[{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": "", "fields": {"who": "Bob Lind"}}]');
CREATE TABLE surefoot_chores (
	"key" TEXT NOT NULL,
	run_id TEXT NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "surefoot_chores" VALUES('3200da87b0ed14db900a8b2cbb683deaae30a2f6cc0e544aee1e084464f4325a','20270103-035608-bb5368');
INSERT INTO "surefoot_chores" VALUES('e6b57432105d80d447d96d8255531cca1ef1bdd2071a2bd7c08e61bb058aefe4','20270103-035617-735cbe');
CREATE TABLE surefoot_memories (
	id TEXT NOT NULL,
	site TEXT NOT NULL,
	kind TEXT NOT NULL,
	"key" TEXT NOT NULL,
	value TEXT NOT NULL,
	source TEXT NOT NULL,
	created DOUBLE NOT NULL,
	accessed DOUBLE NOT NULL,
	expires DOUBLE,
	uses INTEGER NOT NULL,
	failures INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "surefoot_memories" VALUES('4c69fd10fb97','office.example','page','https://office.example/','Customers','run',1.79894856820650839808e+09,1.79894857994309377664e+09,1.80672457994309377665e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('d70aeb3f6450','office.example','page','run write-off.py','Invoices at https://office.example/','run',1.7989485682065525055e+09,1.7989485682065525055e+09,1.80672456820655250551e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('e720469d265a','office.example','element','button "Write off" on /','sends POST /act','run',1.79894856820658969884e+09,1.79894856820658969884e+09,1.81450056820658969878e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('07eb8c6fdfa3','office.example','page','click Delete in the row of Bob Lind','Customers at https://office.example/','run',1.79894857994314765932e+09,1.79894857994314765932e+09,1.80672457994314765925e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('a7187fb4f5c8','office.example','element','button "Delete" on /','sends POST /remove','run',1.7989485799431765079e+09,1.7989485799431765079e+09,1.81450057994317650797e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('ffb459aa6737','','preference','delivery','express','user',1.79894858028120827671e+09,1.79894858028120827671e+09,NULL,1,0);
CREATE TABLE surefoot_recipes (
	id TEXT NOT NULL,
	url TEXT NOT NULL,
	recipe JSON NOT NULL,
	created DOUBLE NOT NULL,
	accessed DOUBLE NOT NULL,
	uses INTEGER NOT NULL,
	failures INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "surefoot_recipes" VALUES('c9603b060a27','https://office.example/','{"surefoot": 3, "goal": "click Delete in the row of {record}", "url": "https://office.example/", "variables": {"record": "Bob Lind"}, "program": "click(\"Delete\", row=inputs[\"record\"])\n", "seen": [{"call": "click(\"Delete\", row=inputs[\"record\"])", "target": {"role": "button", "name": "Delete"}, "effect": {"writes": ["POST /remove"], "says": "Saved."}}], "changes": 1}',1.79894857993941497805e+09,1.79894857993941497805e+09,0,0);
CREATE TABLE surefoot_runs (
	id TEXT NOT NULL,
	goal TEXT NOT NULL,
	url TEXT NOT NULL,
	status TEXT NOT NULL,
	reason TEXT NOT NULL,
	owner TEXT NOT NULL,
	started DOUBLE NOT NULL,
	updated DOUBLE NOT NULL,
	options JSON NOT NULL,
	state JSON NOT NULL,
	result JSON,
	PRIMARY KEY (id)
);
INSERT INTO "surefoot_runs" VALUES('20270103-035608-bb5368','replay write-off.yaml','https://office.example/','failed','The site did not keep: Write off INV-103 (it is still needed when the pages are loaded afresh). This went through: Write off INV-102.','laptop:2619',1.7989485699010705948e+09,1.79894857752495717999e+09,'{"hand_over": null, "max_steps": 50, "max_cost": null, "instructions": "", "folder": null, "save": null, "model_mode": "tools", "grounding_model": null, "confirm": false, "dry_run": false, "commands": [], "crew": ["recipe", "builtin", "model"], "variables": {}, "allow": [], "effort": null, "model": [], "extraction_model": null, "afresh": false, "timeout": 300.0, "deny": [], "files": [], "read_only": false, "strict": false, "screenshots": false, "secrets": [], "expect": [], "reads": [], "prices": {}, "enable": [], "temperature": null, "validator_model": null, "recipe": {"surefoot": 3, "url": "https://office.example/", "program": "\nfor row in rows():\n    if row[\"Status\"] == \"Overdue\":\n        with change(f\"Write off {row[''Invoice'']}\"):\n            click(\"Write off\", row=row)\n", "seen": [{"call": "click(\"Write off\", row=row)", "target": {"role": "button", "name": "Write off"}, "effect": {"writes": ["POST /act"]}}], "lists": [{"page": "/", "columns": ["Invoice", "Status", "Action"]}], "changes": 2}}','{"ending": {"notices": [], "picture": null}}','{"run_id": "20270103-035608-bb5368", "status": "failed", "reason": "The site did not keep: Write off INV-103 (it is still needed when the pages are loaded afresh). This went through: Write off INV-102.", "evidence": ["POST /act -> 303"], "changes": [{"label": "Write off INV-102", "status": "proved", "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}]}, {"label": "Write off INV-103", "status": "lost", "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "reason": "it is still needed when the pages are loaded afresh"}], "answer": null, "data": null, "downloads": [], "notes": [], "url": "https://office.example/", "steps": [{"by": "recipe", "action": "rows", "summary": "read 4 rows of table @e10 \"Invoices\": Invoice, Status, Action", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {}, "seconds": 0.021, "cost_usd": 0.0}, {"by": "recipe", "action": "click", "summary": "clicked @e16 button \"Write off\" in row \"INV-102\"", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e16"}, "seconds": 0.273, "cost_usd": 0.0}, {"by": "recipe", "action": "click", "summary": "clicked @e27 button \"Write off\" in row \"INV-103\"", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e27"}, "seconds": 0.264, "cost_usd": 0.0}], "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 7.62, "navigators": {"recipe": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 7.3}}}, "learned": false}');
INSERT INTO "surefoot_runs" VALUES('20270103-035617-735cbe','click Delete in the row of Bob Lind','https://office.example/','done','Changed 1: 1 accepted.','laptop:2619',1.79894857933120656009e+09,1.79894857995284652716e+09,'{"hand_over": null, "max_steps": 50, "max_cost": null, "instructions": "", "folder": null, "save": null, "model_mode": "tools", "grounding_model": null, "confirm": false, "dry_run": false, "commands": [], "crew": ["recipe", "builtin", "model"], "variables": {}, "allow": [], "effort": null, "model": [], "extraction_model": null, "afresh": false, "timeout": 300.0, "deny": [], "files": [], "read_only": false, "strict": false, "screenshots": false, "secrets": [], "expect": [], "reads": [], "prices": {}, "enable": [], "temperature": null, "validator_model": null}','{"ending": {"notices": [], "picture": null}}','{"run_id": "20270103-035617-735cbe", "status": "done", "reason": "Changed 1: 1 accepted.", "evidence": ["POST /remove -> 303", "Saved."], "changes": [{"label": "click \"Delete\" for Bob Lind | bob.lind@example.com", "status": "accepted", "writes": [{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": ""}]}], "answer": null, "data": null, "downloads": [], "notes": [], "url": "https://office.example/?said=Saved.", "steps": [{"by": "builtin", "action": "click", "summary": "clicked @e6 button \"Delete\" in row \"Bob Lind | bob.lind@example.com\"", "refusal": null, "problem": "", "url": "https://office.example/?said=Saved.", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "Saved.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6"}, "seconds": 0.252, "cost_usd": 0.0}], "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 0.62, "navigators": {"builtin": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 0.3}}}, "learned": true}');
CREATE TABLE surefoot_steps (
	run_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	entry JSON NOT NULL,
	PRIMARY KEY (run_id, number),
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_steps" VALUES('20270103-035608-bb5368',1,'{"by": "recipe", "action": "rows", "summary": "read 4 rows of table @e10 \"Invoices\": Invoice, Status, Action", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {}, "seconds": 0.021, "cost_usd": 0.0, "started_on": "https://office.example/", "target": null, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('20270103-035608-bb5368',2,'{"by": "recipe", "action": "click", "summary": "clicked @e16 button \"Write off\" in row \"INV-102\"", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e16"}, "seconds": 0.273, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Write off", "tag": "button", "record": ["INV-102"], "attributes": [], "form": "", "heading": "Invoices", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('20270103-035608-bb5368',3,'{"by": "recipe", "action": "click", "summary": "clicked @e27 button \"Write off\" in row \"INV-103\"", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e27"}, "seconds": 0.264, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Write off", "tag": "button", "record": ["INV-103"], "attributes": [], "form": "", "heading": "Invoices", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('20270103-035617-735cbe',1,'{"by": "builtin", "action": "click", "summary": "clicked @e6 button \"Delete\" in row \"Bob Lind | bob.lind@example.com\"", "refusal": null, "problem": "", "url": "https://office.example/?said=Saved.", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "Saved.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6"}, "seconds": 0.252, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Delete", "tag": "button", "record": ["Bob Lind", "bob.lind@example.com"], "attributes": [], "form": "", "heading": "Customers", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
CREATE TABLE surefoot_upgrades (
	from_version INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (from_version)
);
CREATE TABLE surefoot_version (
	version INTEGER NOT NULL
);
INSERT INTO "surefoot_version" VALUES(2);
CREATE TABLE surefoot_writes (
	run_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	entry JSON NOT NULL,
	PRIMARY KEY (run_id, number),
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_writes" VALUES('20270103-035608-bb5368',1,'{"step": 2, "is_aside": false, "signs": [], "bookmark": {"url": "https://office.example/", "calls": 3}, "method": "POST", "url": "https://office.example/act", "fingerprint": "5fa0923cfd615b7e", "fields": {"id": "INV-102"}, "status": 303, "fate": "accepted", "remark": "", "record": "INV-102", "is_draft": false, "is_guess": false, "has_entries": false}');
INSERT INTO "surefoot_writes" VALUES('20270103-035608-bb5368',2,'{"step": 3, "is_aside": false, "signs": [], "bookmark": {"url": "https://office.example/", "calls": 5}, "method": "POST", "url": "https://office.example/act", "fingerprint": "ff34d7d2121124f5", "fields": {"id": "INV-103"}, "status": 303, "fate": "accepted", "remark": "", "record": "INV-103", "is_draft": false, "is_guess": false, "has_entries": false}');
INSERT INTO "surefoot_writes" VALUES('20270103-035617-735cbe',1,'{"step": 1, "is_aside": false, "signs": [{"url": "https://office.example/", "title": "Customers", "gone": ["Bob Lind", "bob.lind@example.com"]}], "bookmark": {"url": "https://office.example/?said=Saved.", "calls": 1}, "method": "POST", "url": "https://office.example/remove", "fingerprint": "35154fedf3a963f0", "fields": {"who": "Bob Lind"}, "status": 303, "fate": "accepted", "remark": "", "record": "Bob Lind | bob.lind@example.com", "is_draft": false, "is_guess": false, "has_entries": false}');
CREATE INDEX ix_surefoot_runs_started ON surefoot_runs (started);
CREATE INDEX ix_surefoot_recipes_url ON surefoot_recipes (url);
CREATE INDEX ix_surefoot_memories_site ON surefoot_memories (site);
CREATE INDEX ix_surefoot_changes_at ON surefoot_changes (at);
COMMIT;
