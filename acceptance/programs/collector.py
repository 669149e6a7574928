"""An OTLP receiver on OpenTelemetry's own gRPC services, which the agent image has.

A KAOS resource has one port, so that one takes both gRPC and these reads:

    GET /spans, /metrics, /logs   all that has arrived, each with its resource's attributes
"""

import json
import select
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import grpc
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2, logs_service_pb2_grpc
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2, metrics_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

received: dict[str, dict[object, dict[str, Any]]] = {"/spans": {}, "/metrics": {}, "/logs": {}}


def plain(pairs: Iterable[Any]) -> dict[str, Any]:
    values = {pair.key: getattr(pair.value, pair.value.WhichOneof("value") or "string_value") for pair in pairs}
    return {key: value for key, value in values.items() if isinstance(value, str | int | float)}


def keep(signal: str, source: Any, item: Any, key: object = None, **fields: Any) -> None:
    resource = plain(source.resource.attributes)
    entry = {"service": resource["service.name"], "resource": resource, "attributes": plain(item.attributes), **fields}
    received[signal][key or object()] = entry


class Traces:
    def Export(self, request: Any, _context: object) -> Any:
        for source in request.resource_spans:
            for span in (span for scope in source.scope_spans for span in scope.spans):
                ids = {"trace": span.trace_id.hex(), "id": span.span_id.hex(), "parent": span.parent_span_id.hex()}
                outcome = {"status": span.status.code, "events": [event.name for event in span.events]}
                milliseconds = (span.end_time_unix_nano - span.start_time_unix_nano) / 1e6
                keep("/spans", source, span, name=span.name, kind=span.kind, value=milliseconds, **ids, **outcome)
        return trace_service_pb2.ExportTraceServiceResponse()


class Metrics:
    """Points are cumulative, so each replaces the last of its series."""

    def Export(self, request: Any, _context: object) -> Any:
        for source in request.resource_metrics:
            for metric in (metric for scope in source.scope_metrics for metric in scope.metrics):
                points = [(point, point.as_int) for point in metric.sum.data_points]
                for point, value in points + [(point, point.sum) for point in metric.histogram.data_points]:
                    series = (str(source.resource), metric.name, str(sorted(plain(point.attributes).items())))
                    keep("/metrics", source, point, series, name=metric.name, unit=metric.unit, value=value)
        return metrics_service_pb2.ExportMetricsServiceResponse()


class Logs:
    def Export(self, request: Any, _context: object) -> Any:
        for source in request.resource_logs:
            for record in (record for scope in source.scope_logs for record in scope.log_records):
                keep("/logs", source, record, name=record.body.string_value, trace=record.trace_id.hex())
        return logs_service_pb2.ExportLogsServiceResponse()


class Door(BaseHTTPRequestHandler):
    def handle(self) -> None:
        if self.connection.recv(3, socket.MSG_PEEK | socket.MSG_WAITALL) != b"PRI":  # how HTTP/2 begins
            return super().handle()
        with socket.create_connection(("127.0.0.1", grpc_port)) as inner:
            other = {self.connection: inner, inner: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)
        return None

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        wanted = parse_qsl(url.query)
        entries = [
            e for e in list(received.get(url.path, {}).values()) if all(e[key] == value for key, value in wanted)
        ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(entries).encode())


receiver = grpc.server(ThreadPoolExecutor(4))
trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Traces(), receiver)
metrics_service_pb2_grpc.add_MetricsServiceServicer_to_server(Metrics(), receiver)
logs_service_pb2_grpc.add_LogsServiceServicer_to_server(Logs(), receiver)
grpc_port = receiver.add_insecure_port("127.0.0.1:0")
receiver.start()
ThreadingTCPServer.allow_reuse_address = True
ThreadingTCPServer(("0.0.0.0", 8000), Door).serve_forever()
