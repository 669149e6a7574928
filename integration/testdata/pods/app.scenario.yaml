version: 1
name: App
manifests: [app.yaml]
images:
  - {match: registry.example/own, command: [.venv/bin/python, own.py]}
  - {match: registry.example/db, command: [.venv/bin/python, db.py, "$(PORT)"]}
http: {bank: {replaces: "https://api.bank.example/v1", routes: {GET /rate: {returns: "7"}}}}
ignoreHosts: [sentry.invalid]
cases:
  - name: "{{what}}"
    each:
      - {what: a Service, code: "ask('db', 6379, 'PING')", is: db-0 PING}
      - {what: a StatefulSet's pod, code: "ask('db-0.dbs', 25, 'PING')", is: db-0 PING}
      - {what: a port where nothing listens, code: "socket.create_connection(('db', 9000))", is: ConnectionRefusedError}
      - {what: a volume, code: "open('/usr/share/app/data/file', 'w').write('four')", is: "4"}
      - {what: the user's files, code: "os.path.exists('USER_DIR/s/app.yaml')", is: "False"}
      - {what: the user's processes, code: "len([p for p in os.listdir('/proc') if p.isdigit()]) < 9", is: "True"}
      - {what: a detached child, code: "subprocess.Popen(['sleep', 'SECONDS'], start_new_session=True).poll()", is: None}
      - {what: an ignored host, code: "socket.gethostbyname('o1.sentry.invalid')", is: gaierror}
      - what: the pod's own token
        code: >-
          httpx.post('https://kubernetes.default.svc/apis/authentication.k8s.io/v1/selfsubjectreviews',
          json={'apiVersion': 'authentication.k8s.io/v1', 'kind': 'SelfSubjectReview'},
          verify=ssl.create_default_context(cafile=(d := '/var/run/secrets/kubernetes.io/serviceaccount/') + 'ca.crt'),
          headers={'Authorization': 'Bearer ' + open(d + 'token').read()}).json()['status']['userInfo']['username'].split(':')[-1]
        is: default
      - {what: "red: called tracker.invalid,", code: "httpx.post('http://tracker.invalid')", is: ConnectError}
      - {what: "red: called 192.0.2.7:6379,", code: "socket.create_connection(('192.0.2.7', 6379))", is: ConnectionRefusedError}
      - {what: "red: called 192.0.2.7:8125,", code: "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('192.0.2.7', 8125))", is: "1"}
      - {what: "red: called db.production.svc,", code: "socket.gethostbyname('db.production.svc')", is: gaierror}
      - {what: "red: the pod db-0 called smtp.invalid,", code: "ask('db', 6379, 'mail')", is: db-0 mail}
      - {what: "red: called api.bank.example:443/v2/rate,", code: "httpx.get('https://api.bank.example/v2/rate')", is: RemoteProtocolError}
      - {what: "red: the answer differs", code: "1", is: "2"}
    turns:
      - {call: {server: tools, tool: value, args: {code: "{{code}}"}}, expect: {answer: "{{is}}"}}
  - name: an API's address inside the code
    turns:
      - call: {server: tools, tool: value, args: {code: "httpx.get('https://api.bank.example/v1/rate').text"}}
        expect: {answer: "7", steps: [{http: bank, request: GET /rate}]}
  - name: a server of the team's own
    turns: [{call: {server: own, tool: tidy}, expect: {answer: saved}}]
  - name: "a new container has none of the last one's files, {{time}}"
    each: [{time: once}, {time: twice}]
    fresh: true
    turns:
      - call: {server: tools, tool: value, args: {code: "[open('/tmp/count', 'a', 1).write('x\\n'), os.path.getsize('/tmp/count')]"}}
        expect: {answer: "[2, 2]"}
