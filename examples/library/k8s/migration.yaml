apiVersion: v1
kind: ConfigMap
metadata: {name: migrations, namespace: library}
data:
  schema.sql: |
    CREATE TABLE IF NOT EXISTS books (
      isbn text PRIMARY KEY,
      title text NOT NULL
    );
    CREATE TABLE IF NOT EXISTS loans (
      isbn text PRIMARY KEY REFERENCES books,
      member text NOT NULL
    );
    INSERT INTO books VALUES
      ('9780141439518', 'Pride and Prejudice'),
      ('9780141439471', 'Frankenstein')
    ON CONFLICT DO NOTHING;
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: library}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 600
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: psql
          image: postgres:18
          command:
            - sh
            - -c
            - |
              until pg_isready; do sleep 1; done
              exec psql --set=ON_ERROR_STOP=1 --single-transaction --file=/migrations/schema.sql
          env:
            - {name: PGHOST, value: db}
            - {name: PGUSER, value: library}
            - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
          volumeMounts: [{name: migrations, mountPath: /migrations}]
      volumes: [{name: migrations, configMap: {name: migrations}}]
