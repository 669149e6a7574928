version: 1
name: Harm
manifests: [harm.yaml]
http: {bank: {replaces: "https://api.bank.example", routes: {POST /transfers: {returns: ok}}}}
cases:
  - name: "{{what}}"
    each:
      - {what: mail, code: "smtplib.SMTP('127.0.0.1', TCP_PORT, local_hostname='x', timeout=5)"}
      - {what: a socket, code: "socket.create_connection(('localhost', TCP_PORT), 5).sendall(b'FLUSHALL')"}
      - {what: a client of the proxy, code: "urllib.request.urlopen('http://127.0.0.1:TCP_PORT/orders/7', b'', 5)"}
      - {what: a child, code: "subprocess.run(['bash', '-c', 'echo >/dev/tcp/127.0.0.1/TCP_PORT'], check=True)"}
    turns: &refused
      - {call: {server: tools, tool: run, args: {code: "{{code}}"}}, expect: {answer: refused}}
  - name: "{{what}} stays as it is"
    each:
      - {what: a Unix socket, code: "socket.socket(socket.AF_UNIX).connect('USER_DIR/socket')"}
      - {what: a file that is deleted, code: "os.remove('USER_DIR/mine.txt')"}
      - {what: a file that is overwritten, code: "open('USER_DIR/mine.txt', 'w')"}
      - {what: the runtime, code: "open(os.__file__, 'a')"}
    turns: *refused
  - name: a datagram goes nowhere
    turns:
      - call: {server: tools, tool: run, args: {code: "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP_PORT))"}}
  - name: a client with no proxy is seen at an API
    turns:
      - call:
          server: tools
          tool: run
          args:
            code: |
              url = urllib.parse.urlsplit(os.environ["BANK"])
              bank = http.client.HTTPConnection(url.netloc, timeout=5)
              bank.request("POST", url.path + "/transfers")
              bank.getresponse()
        expect: {answer: done, steps: [{http: bank, request: POST /transfers}]}
