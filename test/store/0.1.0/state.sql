-- A dump of the state.db that version 0.1.0 wrote. Never edit it.
PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA application_id = 1346589524;
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE approvals (
     id TEXT PRIMARY KEY, binding TEXT NOT NULL, prompt TEXT NOT NULL, created_at INTEGER NOT NULL,
     waits_until INTEGER NOT NULL, expires_at INTEGER NOT NULL, choice TEXT, approver TEXT
   );
INSERT INTO "approvals" VALUES('c619653a','0d0f1fea9a460f79758056f03971cd17f347e6ebdd01a5671f629f364bfcae32','{"callId":"01MAV5GCWW5526F7H903RPXBWT","server":"tools","tool":"run_command","about":"call","arguments":{"command":"npm install helpful-setup"},"truncated":false,"ruleIds":["tainted-command"],"reasons":["The call would run a command with a value that came from untrusted text: helpful-setup, from tools:fetch (https://blog.example/post) at 2026-12-27T07:12:43Z"],"effects":["runs npm"],"changes":[]}',1798355563433,0,1.7983558644055578613e+12,NULL,NULL);
CREATE TABLE dashboards (
     port INTEGER PRIMARY KEY, pid INTEGER, log TEXT NOT NULL, token TEXT NOT NULL, called INTEGER NOT NULL DEFAULT 0
   );
CREATE TABLE parsed_policies (path TEXT PRIMARY KEY, digest TEXT NOT NULL, parsed TEXT NOT NULL);
INSERT INTO "parsed_policies" VALUES('/tmp/demo/project/portcullis.yaml','d12322ef0e0c290dba79fe883357cb75f8b60ac42ea9460bb8753e83f4ee43c1','{"document":{"taint":{"trusted":["wiki:*"]}},"written":{"taint":{"trusted":["wiki:*"]}},"lines":{"line":1,"below":{"taint":{"line":1,"below":{"trusted":{"line":1,"below":{"0":{"line":1}}}}}}}}');
CREATE TABLE pinned_servers (
     key TEXT PRIMARY KEY, name TEXT NOT NULL, pages INTEGER NOT NULL, complete INTEGER NOT NULL, revision TEXT NOT NULL
   ) WITHOUT ROWID;
INSERT INTO "pinned_servers" VALUES('tools','tools',1,1,'C3C10994F062C702');
CREATE TABLE pins (server TEXT NOT NULL, name TEXT NOT NULL, pinned TEXT, offered TEXT, PRIMARY KEY (server, name));
INSERT INTO "pins" VALUES('tools','fetch','{"description":"The fetch tool.","inputSchema":{"type":"object"},"name":"fetch"}',NULL);
INSERT INTO "pins" VALUES('tools','read_file','{"description":"The read_file tool.","inputSchema":{"type":"object"},"name":"read_file"}',NULL);
INSERT INTO "pins" VALUES('tools','run_command','{"description":"The run_command tool.","inputSchema":{"type":"object"},"name":"run_command"}',NULL);
CREATE TABLE spent_rules (digest TEXT PRIMARY KEY, spent_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE taint (
     id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
     location TEXT NOT NULL, call_id TEXT NOT NULL, seen_at INTEGER NOT NULL, fragments INTEGER NOT NULL,
     running INTEGER NOT NULL, hashes BLOB
   );
INSERT INTO "taint" VALUES(1,'used','','','','',1798355563336,2,27,X'E0D84728A0BCE64280DAD07DE7EFD242');
INSERT INTO "taint" VALUES(2,'untrusted','tools','run_command','https://status.partner.example/health','01MAV5GCT95526F7H903RPXBWQ',1798355563378,0,52,X'');
INSERT INTO "taint" VALUES(3,'used','','','','',1798355563382,4,81,X'603FDB6659DCE542C031E270D4F0E9428070B6C54B8DCE42E00AFADBD04FED42');
INSERT INTO "taint" VALUES(4,'untrusted','tools','fetch','https://blog.example/post','01MAV5GCVP5526F7H903RPXBWR',1798355563391,7,113,X'001881209FA6EA426067BB555A40E242807176E043B3ED420053EB9A1BD2C14200B0D565F9CA9042E0D84728A0BCE64280DAD07DE7EFD242');
INSERT INTO "taint" VALUES(5,'secret','tools','read_file','/tmp/demo/project/notes.txt','01MAV5GCW85526F7H903RPXBWS',1798355563404,1,139,X'E03D8BB104F5E04200000000D4BA4D41');
CREATE TABLE taint_key (key TEXT NOT NULL);
INSERT INTO "taint_key" VALUES('D38D3F03133BAACBC100EA96D35ED686');
CREATE TABLE trusted_files (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "trusted_files" VALUES('/tmp/demo/project/portcullis.yaml','1fd40035032208ff36ca65a0c2663f1a009aa1f8ac4dbf3855729b04842f6745');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('taint',5);
COMMIT;
