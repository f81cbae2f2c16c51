-- A store of version 3, with a run that was killed and one that the service has queued. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE surefoot_change_counts (
	recipe TEXT NOT NULL, 
	url TEXT NOT NULL, 
	most INTEGER NOT NULL, 
	PRIMARY KEY (recipe, url)
);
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
INSERT INTO "surefoot_changes" VALUES('20270104-163125-44ec18',1,1.79908028601265144348e+09,'office.example','chore','Write off INV-100','accepted','','[{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": "", "fields": {"id": "INV-100"}}]');
INSERT INTO "surefoot_changes" VALUES('20270104-163125-44ec18',2,1.79908028609685301775e+09,'office.example','chore','Write off INV-101','unknown','POST /act -> no answer','[{"method": "POST", "url": "https://office.example/act", "status": null, "fate": "unknown", "remark": "", "fields": {"id": "INV-101"}}]');
CREATE TABLE surefoot_chores (
	"key" TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "surefoot_chores" VALUES('985ef42ab85532e4831bd5e9aaf07e637e1ba09996a312b2ad88b69bcf08b649','20270104-163125-44ec18');
CREATE TABLE surefoot_downloads (
	run_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	part INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (run_id, name, part)
);
CREATE TABLE surefoot_jobs (
	id TEXT NOT NULL, 
	chore TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	updated DOUBLE NOT NULL, 
	inputs JSON NOT NULL, 
	dry_run BOOLEAN NOT NULL, 
	fingerprint TEXT NOT NULL, 
	lane TEXT NOT NULL, 
	idempotency_key TEXT, 
	series TEXT NOT NULL, 
	line INTEGER NOT NULL, 
	turn INTEGER NOT NULL, 
	worker TEXT, 
	is_sent BOOLEAN NOT NULL, 
	is_attended BOOLEAN NOT NULL, 
	is_stopping BOOLEAN NOT NULL, 
	is_reported BOOLEAN NOT NULL, 
	question JSON, 
	answers JSON NOT NULL, 
	outcome JSON NOT NULL, 
	request JSON NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (idempotency_key)
);
INSERT INTO "surefoot_jobs" VALUES('20270104-163500-0a1b2c','write-off','api','queued','',1.7990802861469147205e+09,1.79908028614691543577e+09,'{"limit": "100"}',0,'','',NULL,'',0,0,NULL,0,0,0,1,NULL,'{"approved": [], "struck": [], "steps": [], "code": "", "fate": null}','{}','{}');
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
INSERT INTO "surefoot_runs" VALUES('20270104-163125-44ec18','run chore.py','https://office.example/','running','','office-pc:24405',1.79908028586747765543e+09,1.79908028609847211835e+09,'{"model": [], "files": [], "validator_model": null, "reads": [], "hand_over": null, "temperature": null, "screenshots": false, "afresh": false, "allow": [], "extraction_model": null, "timeout": 300.0, "secrets": [], "save": null, "expect": [], "deny": [], "instructions": "", "max_steps": 50, "max_cost": null, "strict": false, "confirm": false, "read_only": false, "prices": {}, "grounding_model": null, "folder": null, "dry_run": false, "commands": [], "crew": ["recipe", "builtin", "model"], "variables": {}, "enable": [], "effort": null, "model_mode": "tools", "program": {"code": "\nfor row in rows():\n    if row[\"Status\"] == \"Overdue\":\n        with change(f\"Write off {row[''Invoice'']}\"):\n            click(\"Write off\", row=row)\n", "name": "chore.py"}}','{"cookies": [], "storage": {"https://office.example": []}, "program": {"answered": [], "for_good": 3}, "changes": {"intents": [], "approved": [], "struck": []}, "chore": "985ef42ab85532e4831bd5e9aaf07e637e1ba09996a312b2ad88b69bcf08b649", "cut_short": false, "secrets": "194", "notes": [], "spent": {"steps": 2, "seconds": 0.23007184800007963, "cost": 0.0}, "usage": {"program": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 0.0}}}',NULL);
CREATE TABLE surefoot_service_state (
	kind TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value JSON NOT NULL, 
	PRIMARY KEY (kind, "key")
);
CREATE TABLE surefoot_state_lists (
	run_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	entry JSON NOT NULL, 
	PRIMARY KEY (run_id, path, number), 
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','program.answered',0,'["rows", [{"cells": {"Invoice": "INV-100", "Status": "Overdue", "Action": "Write off"}, "url": ""}, {"cells": {"Invoice": "INV-101", "Status": "Overdue", "Action": "Write off"}, "url": ""}, {"cells": {"Invoice": "INV-102", "Status": "Overdue", "Action": "Write off"}, "url": ""}], ""]');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','program.answered',1,'["change", true, ""]');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','program.answered',2,'["click", null, ""]');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','changes.intents',0,'{"labels": ["Write off INV-100"], "line": 4, "is_provable": true, "marks": [["skipped", ""], ["entered", ""], ["finished", ""]], "writes": [1]}');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','program.answered',3,'["change", true, ""]');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','program.answered',4,'["click", null, ""]');
INSERT INTO "surefoot_state_lists" VALUES('20270104-163125-44ec18','changes.intents',1,'{"labels": ["Write off INV-101"], "line": 4, "is_provable": true, "marks": [["skipped", ""], ["entered", ""]], "writes": [2]}');
CREATE TABLE surefoot_steps (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	entry JSON NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_steps" VALUES('20270104-163125-44ec18',1,'{"by": "program", "action": "rows", "summary": "read 3 rows of table @e1 \"Invoices\": Invoice, Status, Action", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {}, "seconds": 0.028, "cost_usd": 0.0, "started_on": "https://office.example/", "target": null, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('20270104-163125-44ec18',2,'{"by": "program", "action": "click", "summary": "clicked @e3 button \"Write off\" in row \"INV-100\"", "refusal": null, "problem": "", "url": "https://office.example/", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/act", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e3"}, "seconds": 0.068, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Write off", "tag": "button", "record": ["INV-100"], "attributes": [], "form": "", "heading": "Invoices", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('20270104-163125-44ec18',3,'{"by": "program", "action": "click", "summary": "", "refusal": null, "problem": "", "url": "", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e12"}, "seconds": 0.0, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Write off", "tag": "button", "record": ["INV-101"], "attributes": [], "form": "", "heading": "Invoices", "dialog": ""}, "commits": true, "ended": false, "notices": [], "picture": null, "children": []}');
CREATE TABLE surefoot_upgrades (
	from_version INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (from_version)
);
CREATE TABLE surefoot_version (
	version INTEGER NOT NULL
);
INSERT INTO "surefoot_version" VALUES(3);
CREATE TABLE surefoot_writes (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	entry JSON NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_writes" VALUES('20270104-163125-44ec18',1,'{"step": 2, "is_aside": false, "signs": [], "bookmark": {"url": "https://office.example/", "calls": 3}, "method": "POST", "url": "https://office.example/act", "fingerprint": "a3bfd5b59d146b6b", "fields": {"id": "INV-100"}, "status": 303, "fate": "accepted", "remark": "", "record": "INV-100", "is_draft": false, "is_guess": false, "has_entries": false}');
INSERT INTO "surefoot_writes" VALUES('20270104-163125-44ec18',2,'{"step": 3, "is_aside": false, "signs": [], "bookmark": {"url": "https://office.example/", "calls": 5}, "method": "POST", "url": "https://office.example/act", "fingerprint": "c1851163a3b605e7", "fields": {"id": "INV-101"}, "status": null, "fate": "unknown", "remark": "", "record": "INV-101", "is_draft": false, "is_guess": false, "has_entries": false}');
CREATE INDEX ix_surefoot_runs_started ON surefoot_runs (started);
CREATE INDEX ix_surefoot_recipes_url ON surefoot_recipes (url);
CREATE INDEX ix_surefoot_memories_site ON surefoot_memories (site);
CREATE INDEX ix_surefoot_changes_at ON surefoot_changes (at);
CREATE INDEX surefoot_jobs_with_the_same_inputs ON surefoot_jobs (fingerprint, created);
CREATE INDEX surefoot_jobs_of_a_chore ON surefoot_jobs (chore, created);
CREATE INDEX ix_surefoot_jobs_created ON surefoot_jobs (created);
CREATE INDEX surefoot_jobs_by_status ON surefoot_jobs (status, created);
CREATE UNIQUE INDEX surefoot_one_run_of_a_chore ON surefoot_jobs (chore) WHERE worker IS NOT NULL AND chore != '';
CREATE INDEX surefoot_jobs_of_a_series ON surefoot_jobs (series, status, line);
CREATE INDEX surefoot_jobs_to_report ON surefoot_jobs (is_reported, updated);
CREATE INDEX surefoot_jobs_to_send ON surefoot_jobs (is_sent, created);
COMMIT;
