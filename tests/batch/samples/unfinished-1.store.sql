PRAGMA user_version=0;
BEGIN TRANSACTION;
CREATE TABLE surefoot_batches (
	"key" TEXT NOT NULL, 
	id TEXT NOT NULL, 
	PRIMARY KEY ("key"), 
	UNIQUE (id)
);
INSERT INTO "surefoot_batches" VALUES('41e4b0fa50db','10dbe895');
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
INSERT INTO "surefoot_memories" VALUES('0304a7b92af2','shop.example','page','Log in as mara with {PASSWORD}, type "{Name}" into Name, type "{Email}" into Email and click Save','New customer at http://shop.example/','run',1.79827817727228140825e+09,1.79827817727228140825e+09,1.80605417727228140835e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('0fe48c8ceede','shop.example','element','button "Save" on /','sends POST /add','run',1.79827817727237153052e+09,1.79827817727237153052e+09,1.81383017727237153045e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('948b6b239e89','shop.example','strategy','Log in as mara with {PASSWORD}, type "{Name}" into Name, type "{Email}" into Email and click Save','/login > /','run',1.79827817727230691909e+09,1.79827817727230691909e+09,1.81383017727230691912e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('a597c16fd697','shop.example','page','http://shop.example/login','Log in','run',1.79827817727221155172e+09,1.79827817727221155172e+09,1.80605417727221155164e+09,1,0);
INSERT INTO "surefoot_memories" VALUES('d09bc85a93ce','shop.example','page','http://shop.example/','New customer','run',1.79827817727223968503e+09,1.79827817727223968503e+09,1.80605417727223968504e+09,1,0);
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
INSERT INTO "surefoot_recipes" VALUES('4c8f3fd81392','http://shop.example/','{"surefoot": 1, "goal": "Log in as {username} with {PASSWORD}, type \"{Name}\" into Name, type \"{Email}\" into Email and click Save", "url": "http://shop.example/", "variables": {"username": "mara", "Name": "Pat 0", "Email": "p0@a.test"}, "secrets": ["PASSWORD"], "steps": [{"action": "fill", "target": {"role": "textbox", "name": "Username", "attributes": {"name": "user", "type": "text"}}, "text": "{username}", "intent": "log in", "login": true}, {"action": "fill", "target": {"role": "textbox", "name": "Password", "attributes": {"name": "password", "type": "password"}}, "text": "{PASSWORD}", "intent": "log in", "login": true}, {"action": "click", "target": {"role": "button", "name": "Log in"}, "intent": "log in", "login": true}, {"action": "fill", "target": {"role": "textbox", "name": "Name", "attributes": {"name": "name", "type": "text"}}, "text": "{Name}", "intent": "type \"{Name}\" into Name"}, {"action": "fill", "target": {"role": "textbox", "name": "Email", "attributes": {"name": "email", "type": "text"}}, "text": "{Email}", "intent": "type \"{Email}\" into Email"}, {"action": "click", "target": {"role": "button", "name": "Save"}, "intent": "click Save", "sends": {"Name": "{Name}", "Email": "{Email}"}, "effect": {"writes": ["POST /add"], "url": "/added", "says": "The customer was added successfully."}}]}',1.79827817726584959032e+09,1.79827817726584959032e+09,0,0);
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
INSERT INTO "surefoot_runs" VALUES('10dbe895-482fb690a589-1','Log in as mara with {PASSWORD}, type "{Name}" into Name, type "{Email}" into Email and click Save','http://shop.example/','done','The page says "The customer was added successfully."','laptop:19103',1.79827817485091495512e+09,1.7982781772789766788e+09,'{"screenshots": false, "max_cost": null, "variables": {"Name": "Pat 0", "Email": "p0@a.test"}, "on_question": null, "save": null, "expect": [], "dry_run": false, "confirm": false, "folder": null, "grounding_model": null, "max_steps": 50, "read_only": false, "model_mode": "tools", "extraction_model": null, "deny": [], "temperature": null, "secrets": ["PASSWORD"], "crew": ["recipe", "builtin", "model"], "files": [], "prices": {}, "commands": [], "validator_model": null, "model": [], "enable": [], "strict": false, "instructions": "", "hand_over": null, "allow": [], "timeout": 300.0}','{"ending": {"notices": [], "picture": null}}','{"run_id": "10dbe895-482fb690a589-1", "status": "done", "reason": "The page says \"The customer was added successfully.\"", "evidence": ["POST /add -> 303", "The customer was added successfully."], "answer": null, "data": null, "downloads": [], "notes": [], "url": "http://shop.example/added", "steps": [{"by": "builtin", "action": "fill", "summary": "filled @e2 textbox \"Username\" with \"mara\"", "refusal": null, "problem": "", "url": "http://shop.example/login", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "mara", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e2", "text": "mara", "intent": "log in"}, "seconds": 0.167, "cost_usd": 0.0}, {"by": "builtin", "action": "fill", "summary": "filled @e3 textbox \"Password\" with \"{PASSWORD}\"", "refusal": null, "problem": "", "url": "http://shop.example/login", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "\u2022\u2022\u2022\u2022\u2022\u2022\u2022\u2022", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e3", "text": "{PASSWORD}", "intent": "log in"}, "seconds": 0.129, "cost_usd": 0.0}, {"by": "builtin", "action": "click", "summary": "clicked @e4 button \"Log in\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": true, "http_status": 200, "writes": [], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e4", "intent": "log in"}, "seconds": 0.298, "cost_usd": 0.0}, {"by": "builtin", "action": "fill", "summary": "filled @e6 textbox \"Name\" with \"Pat 0\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "Pat 0", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6", "text": "Pat 0", "intent": "type \"Pat 0\" into Name"}, "seconds": 0.338, "cost_usd": 0.0}, {"by": "builtin", "action": "fill", "summary": "filled @e7 textbox \"Email\" with \"p0@a.test\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "p0@a.test", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e7", "text": "p0@a.test", "intent": "type \"p0@a.test\" into Email"}, "seconds": 0.284, "cost_usd": 0.0}, {"by": "builtin", "action": "click", "summary": "clicked @e8 button \"Save\"", "refusal": null, "problem": "", "url": "http://shop.example/added", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "http://shop.example/add", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "The customer was added successfully.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e8", "intent": "click Save"}, "seconds": 0.403, "cost_usd": 0.0}], "usage": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 2.43, "navigators": {"builtin": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 1.84}}}}');
INSERT INTO "surefoot_runs" VALUES('10dbe895-2963ee1bef93-1','Log in as {username} with {PASSWORD}, type "{Name}" into Name, type "{Email}" into Email and click Save','http://shop.example/','running','','laptop:19103',1.7982781781997036934e+09,1.79827817964437317848e+09,'{"screenshots": false, "max_cost": null, "variables": {"Name": "Pat 1", "Email": "p1@a.test", "username": "mara", "PASSWORD": "{PASSWORD}"}, "on_question": null, "save": null, "expect": [], "dry_run": false, "confirm": false, "folder": null, "grounding_model": null, "max_steps": 50, "read_only": false, "model_mode": "tools", "extraction_model": null, "deny": [], "temperature": null, "secrets": ["PASSWORD"], "crew": ["recipe", "builtin", "model"], "files": [], "prices": {}, "commands": [], "validator_model": null, "model": [], "enable": [], "strict": false, "instructions": "", "hand_over": null, "allow": [], "timeout": 300.0, "recipe": {"surefoot": 1, "goal": "Log in as {username} with {PASSWORD}, type \"{Name}\" into Name, type \"{Email}\" into Email and click Save", "url": "http://shop.example/", "variables": {"username": "mara", "Name": "Pat 0", "Email": "p0@a.test"}, "secrets": ["PASSWORD"], "steps": [{"action": "fill", "target": {"role": "textbox", "name": "Username", "attributes": {"name": "user", "type": "text"}}, "text": "{username}", "intent": "log in", "login": true}, {"action": "fill", "target": {"role": "textbox", "name": "Password", "attributes": {"name": "password", "type": "password"}}, "text": "{PASSWORD}", "intent": "log in", "login": true}, {"action": "click", "target": {"role": "button", "name": "Log in"}, "intent": "log in", "login": true}, {"action": "fill", "target": {"role": "textbox", "name": "Name", "attributes": {"name": "name", "type": "text"}}, "text": "{Name}", "intent": "type \"{Name}\" into Name"}, {"action": "fill", "target": {"role": "textbox", "name": "Email", "attributes": {"name": "email", "type": "text"}}, "text": "{Email}", "intent": "type \"{Email}\" into Email"}, {"action": "click", "target": {"role": "button", "name": "Save"}, "intent": "click Save", "sends": {"Name": "{Name}", "Email": "{Email}"}, "effect": {"writes": ["POST /add"], "url": "/added", "says": "The customer was added successfully."}}]}}','{"cookies": [], "notes": [], "spent": {"steps": 2, "seconds": 1.430223606999789, "cost": 0.0}, "usage": {"recipe": {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "cost_usd": 0.0, "seconds": 0.0}}}',NULL);
CREATE TABLE surefoot_shifts (
	worker TEXT NOT NULL, 
	PRIMARY KEY (worker)
);
INSERT INTO "surefoot_shifts" VALUES('laptop:19103:3fe4f4');
CREATE TABLE surefoot_sites (
	site TEXT NOT NULL, 
	next_start DOUBLE NOT NULL, 
	paused_until DOUBLE NOT NULL, 
	gap DOUBLE NOT NULL, 
	PRIMARY KEY (site)
);
INSERT INTO "surefoot_sites" VALUES('shop.example',0.0,0.0,0.0);
CREATE TABLE surefoot_steps (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	entry JSON NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',1,'{"by": "builtin", "action": "fill", "summary": "filled @e2 textbox \"Username\" with \"mara\"", "refusal": null, "problem": "", "url": "http://shop.example/login", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "mara", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e2", "text": "mara", "intent": "log in"}, "seconds": 0.167, "cost_usd": 0.0, "started_on": "http://shop.example/login", "target": {"role": "textbox", "name": "Username", "tag": "input", "record": [], "attributes": [["name", "user"], ["type", "text"]], "form": "", "heading": "", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',2,'{"by": "builtin", "action": "fill", "summary": "filled @e3 textbox \"Password\" with \"{PASSWORD}\"", "refusal": null, "problem": "", "url": "http://shop.example/login", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "\u2022\u2022\u2022\u2022\u2022\u2022\u2022\u2022", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e3", "text": "{PASSWORD}", "intent": "log in"}, "seconds": 0.129, "cost_usd": 0.0, "started_on": "http://shop.example/login", "target": {"role": "textbox", "name": "Password", "tag": "input", "record": [], "attributes": [["name", "password"], ["type", "password"]], "form": "", "heading": "", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',3,'{"by": "builtin", "action": "click", "summary": "clicked @e4 button \"Log in\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": true, "http_status": 200, "writes": [], "requests": 2, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e4", "intent": "log in"}, "seconds": 0.298, "cost_usd": 0.0, "started_on": "http://shop.example/login", "target": {"role": "button", "name": "Log in", "tag": "button", "record": [], "attributes": [], "form": "", "heading": "", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',4,'{"by": "builtin", "action": "fill", "summary": "filled @e6 textbox \"Name\" with \"Pat 0\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "Pat 0", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e6", "text": "Pat 0", "intent": "type \"Pat 0\" into Name"}, "seconds": 0.338, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "textbox", "name": "Name", "tag": "input", "record": [], "attributes": [["name", "name"], ["type", "text"]], "form": "", "heading": "New customer", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',5,'{"by": "builtin", "action": "fill", "summary": "filled @e7 textbox \"Email\" with \"p0@a.test\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "p0@a.test", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e7", "text": "p0@a.test", "intent": "type \"p0@a.test\" into Email"}, "seconds": 0.284, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "textbox", "name": "Email", "tag": "input", "record": [], "attributes": [["name", "email"], ["type", "text"]], "form": "", "heading": "New customer", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-482fb690a589-1',6,'{"by": "builtin", "action": "click", "summary": "clicked @e8 button \"Save\"", "refusal": null, "problem": "", "url": "http://shop.example/added", "navigated": true, "http_status": 200, "writes": [{"method": "POST", "url": "http://shop.example/add", "status": 303, "fate": "accepted", "remark": ""}], "requests": 2, "messages": [{"text": "The customer was added successfully.", "tone": "success"}], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e8", "intent": "click Save"}, "seconds": 0.403, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "button", "name": "Save", "tag": "button", "record": [], "attributes": [], "form": "", "heading": "New customer", "dialog": ""}, "commits": true, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-2963ee1bef93-1',1,'{"by": "recipe", "action": "fill", "summary": "filled @e14 textbox \"Name\" with \"Pat 1\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "Pat 1", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"text": "Pat 1", "target": "@e14", "intent": "type \"Pat 1\" into Name"}, "seconds": 0.31, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "textbox", "name": "Name", "tag": "input", "record": [], "attributes": [["name", "name"], ["type", "text"]], "form": "", "heading": "New customer", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-2963ee1bef93-1',2,'{"by": "recipe", "action": "fill", "summary": "filled @e15 textbox \"Email\" with \"p1@a.test\"", "refusal": null, "problem": "", "url": "http://shop.example/", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": "p1@a.test", "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"text": "p1@a.test", "target": "@e15", "intent": "type \"p1@a.test\" into Email"}, "seconds": 0.417, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "textbox", "name": "Email", "tag": "input", "record": [], "attributes": [["name", "email"], ["type", "text"]], "form": "", "heading": "New customer", "dialog": ""}, "commits": false, "ended": true, "notices": [], "picture": null, "children": []}');
INSERT INTO "surefoot_steps" VALUES('10dbe895-2963ee1bef93-1',3,'{"by": "recipe", "action": "click", "summary": "", "refusal": null, "problem": "", "url": "", "navigated": false, "http_status": null, "writes": [], "requests": 0, "messages": [], "invalid": [], "value": null, "dialog": null, "downloads": [], "blocked": [], "remarks": [], "no_effect": false, "ok": true, "params": {"target": "@e16", "intent": "click Save"}, "seconds": 0.0, "cost_usd": 0.0, "started_on": "http://shop.example/", "target": {"role": "button", "name": "Save", "tag": "button", "record": [], "attributes": [], "form": "", "heading": "New customer", "dialog": ""}, "commits": true, "ended": false, "notices": [], "picture": null, "children": []}');
CREATE TABLE surefoot_version (
	version INTEGER NOT NULL
);
INSERT INTO "surefoot_version" VALUES(1);
CREATE TABLE surefoot_workers (
	id TEXT NOT NULL, 
	seen DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "surefoot_workers" VALUES('laptop:19103:3fe4f4',1798278179.80686);
CREATE TABLE surefoot_writes (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	entry JSON NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES surefoot_runs (id)
);
INSERT INTO "surefoot_writes" VALUES('10dbe895-482fb690a589-1',1,'{"step": 6, "is_aside": false, "signs": [{"url": "http://shop.example/", "title": "", "new": ["Pat 0", "p0@a.test"]}, {"url": "http://shop.example/login", "title": "Log in", "new": ["Pat 0", "p0@a.test"]}], "bookmark": {"url": "http://shop.example/added", "goal": ""}, "method": "POST", "url": "http://shop.example/add", "fingerprint": "e355cc7fd2db19f7", "fields": {"name": "Pat 0", "email": "p0@a.test"}, "status": 303, "fate": "accepted", "remark": ""}');
INSERT INTO "surefoot_writes" VALUES('10dbe895-2963ee1bef93-1',1,'{"step": 3, "is_aside": false, "signs": [{"url": "http://shop.example/", "title": "", "new": ["Pat 1", "p1@a.test"]}], "bookmark": {"url": "/added", "steps": []}, "method": "POST", "url": "http://shop.example/add", "fingerprint": "bed51ec3256a4665", "fields": {"name": "Pat 1", "email": "p1@a.test"}, "status": null, "fate": "unknown", "remark": ""}');
CREATE INDEX ix_surefoot_runs_started ON surefoot_runs (started);
CREATE INDEX ix_surefoot_recipes_url ON surefoot_recipes (url);
CREATE INDEX ix_surefoot_memories_site ON surefoot_memories (site);
COMMIT;
