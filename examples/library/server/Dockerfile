FROM python:3.12-slim
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY server.py .
RUN useradd --uid 1000 app
USER app
EXPOSE 8000
CMD ["python", "server.py"]
