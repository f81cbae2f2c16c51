-- A store of version 1. Every later release must open it, so it is never edited.
BEGIN TRANSACTION;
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
INSERT INTO "surefoot_memories" VALUES('65f86ceba47e','office.example','element','button "Delete" on /','sends POST /remove','run',1767225600.0,1767225600.0,1.81374022019775390625e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('a01d14009299','office.example','page','https://office.example/','Customers','run',1767225600.0,1767225600.0,1.80596422019766473772e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('d53f7791fa2e','office.example','page','click Delete in the row of Bob Lind','Customers at https://office.example/','run',1767225600.0,1767225600.0,1.80596422019771099092e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('ffb459aa6737','','preference','delivery','express','user',1767225600.0,1767225600.0,NULL,1,0);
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
INSERT INTO "surefoot_recipes" VALUES('4225698011b8','https://office.example/','{"surefoot": 1, "goal": "click Delete in the row of {record}", "url": "https://office.example/", "variables": {"record": "Bob Lind"}, "steps": [{"action": "click", "target": {"role": "button", "name": "Delete", "record": ["{record}", "bob.lind@example.com"]}, "intent": "click Delete in the row of {record}", "effect": {"writes": ["POST /remove"], "url": "/", "says": "Saved."}}]}',1767225600.0,1767225600.0,0,0);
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
INSERT INTO "surefoot_runs" VALUES('20261225-084332-d798c4','click Delete in the row of Bob Lind','https://office.example/','done','The page says "Saved."','laptop:32714',1767225600.0,1767225600.0,'{"secrets": [], "files": [], "confirm": false, "folder": null}','{"ending": {"notices": [], "picture": null}}','{"run_id": "20261225-084332-d798c4", "status": "done", "reason": "The page says \"Saved.\"", "evidence": ["POST /remove -> 303", "Saved."], "answer": null, "data": null, "downloads": [], "notes": [], "url": "https://office.example/?said=Saved.", "steps": [{"by": "builtin", "action": "click", "summary": "clicked @e6 button \"Delete\" in row \"Bob Lind | bob.lind@example.com\"", "refusal": null, "problem": "", "url": "https://office.example/?said=Saved.", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "Saved.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6", "intent": "click Delete in the row of Bob Lind"}, "seconds": 0.754, "cost_usd": 0.0}], "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 2.07, "navigators": {"builtin": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 0.87}}}}');
CREATE TABLE surefoot_steps (
	run_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	entry JSON NOT NULL,
	PRIMARY KEY (run_id, number),
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_steps" VALUES('20261225-084332-d798c4',1,'{"by": "builtin", "action": "click", "summary": "clicked @e6 button \"Delete\" in row \"Bob Lind | bob.lind@example.com\"", "refusal": null, "problem": "", "url": "https://office.example/?said=Saved.", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "https://office.example/remove", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "Saved.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6", "intent": "click Delete in the row of Bob Lind"}, "seconds": 0.754, "cost_usd": 0.0, "started_on": "https://office.example/", "target": {"role": "button", "name": "Delete", "tag": "button", "record": ["Bob Lind", "bob.lind@example.com"], "attributes": [], "form": "", "heading": "Customers", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
CREATE TABLE surefoot_version (
	version INTEGER NOT NULL
);
INSERT INTO "surefoot_version" VALUES(1);
CREATE TABLE surefoot_writes (
	run_id TEXT NOT NULL,
	number INTEGER NOT NULL,
	entry JSON NOT NULL,
	PRIMARY KEY (run_id, number),
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_writes" VALUES('20261225-084332-d798c4',1,'{"step": 1, "is_aside": false, "signs": [{"url": "https://office.example/", "title": "Customers", "gone": ["Bob Lind", "bob.lind@example.com"]}], "bookmark": {"url": "https://office.example/?said=Saved.", "goal": ""}, "method": "POST", "url": "https://office.example/remove", "fingerprint": "9b33534345e29896", "fields": {"who": "Bob Lind"}, "status": 303, "fate": "accepted", "remark": ""}');
CREATE INDEX ix_surefoot_runs_started ON surefoot_runs (started);
CREATE INDEX ix_surefoot_recipes_url ON surefoot_recipes (url);
CREATE INDEX ix_surefoot_memories_site ON surefoot_memories (site);
COMMIT;
