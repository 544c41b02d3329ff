# Every night, Cloud Scheduler starts a Cloud Run job that runs `unabbr expand --runner dataflow`
# and waits for it, so that a failed night is a failed execution.

terraform {
  required_version = ">= 1.5"
  required_providers {
    google = { source = "hashicorp/google", version = "~> 7.0" }
  }
}

variable "project" { type = string }
variable "region" { type = string }
variable "notes_bucket" { type = string }
variable "output_bucket" { type = string }

variable "repository" {
  type        = string
  description = "The Artifact Registry repository, in the same region, that holds the image."
}

variable "image" {
  type        = string
  description = "The image built from infra/Dockerfile, as NAME:TAG within the repository."
}

variable "subnetwork" {
  type        = string
  description = "A subnetwork of the region, with Private Google Access."
}

variable "schedule" {
  type    = string
  default = "0 2 * * *"
}

variable "arguments" {
  type        = list(string)
  default     = []
  description = "More options of `unabbr expand`."
}

provider "google" {
  project = var.project
  region  = var.region
}

locals {
  image = "${var.region}-docker.pkg.dev/${var.project}/${var.repository}/${var.image}"
  # The launcher lists the notes and keeps the output's lease; the workers do the rest.
  data_users = {
    launcher = google_service_account.launcher.member
    worker   = google_service_account.worker.member
  }
}

resource "google_service_account" "scheduler" { account_id = "unabbr-scheduler" }
resource "google_service_account" "launcher" { account_id = "unabbr-launcher" }
resource "google_service_account" "worker" { account_id = "unabbr-worker" }

resource "google_storage_bucket" "temp" {
  name                        = "${var.project}-unabbr-temp"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  soft_delete_policy { retention_duration_seconds = 0 }

  lifecycle_rule {
    action { type = "Delete" }
    condition {
      age            = 14
      matches_prefix = ["dataflow/"]
    }
  }
}

resource "google_storage_bucket_iam_member" "read_notes" {
  for_each = local.data_users
  bucket   = var.notes_bucket
  role     = "roles/storage.objectViewer"
  member   = each.value
}

resource "google_storage_bucket_iam_member" "write_output" {
  for_each = local.data_users
  bucket   = var.output_bucket
  role     = "roles/storage.objectUser"
  member   = each.value
}

resource "google_storage_bucket_iam_member" "write_temp" {
  for_each = local.data_users
  bucket   = google_storage_bucket.temp.name
  role     = "roles/storage.objectUser"
  member   = each.value
}

# Beam reads a bucket's description before it stages a job there.
resource "google_storage_bucket_iam_member" "describe_temp" {
  bucket = google_storage_bucket.temp.name
  role   = "roles/storage.legacyBucketReader"
  member = google_service_account.launcher.member
}

resource "google_project_iam_member" "submit_jobs" {
  project = var.project
  role    = "roles/dataflow.developer"
  member  = google_service_account.launcher.member
}

resource "google_service_account_iam_member" "start_workers" {
  service_account_id = google_service_account.worker.name
  role               = "roles/iam.serviceAccountUser"
  member             = google_service_account.launcher.member
}

resource "google_project_iam_member" "work" {
  project = var.project
  role    = "roles/dataflow.worker"
  member  = google_service_account.worker.member
}

resource "google_artifact_registry_repository_iam_member" "pull_image" {
  repository = var.repository
  location   = var.region
  role       = "roles/artifactregistry.reader"
  member     = google_service_account.worker.member
}

resource "google_cloud_run_v2_job_iam_member" "start_launcher" {
  name     = google_cloud_run_v2_job.launcher.name
  location = var.region
  role     = "roles/run.invoker"
  member   = google_service_account.scheduler.member
}

resource "google_cloud_run_v2_job" "launcher" {
  name     = "unabbr-nightly"
  location = var.region

  template {
    template {
      service_account = google_service_account.launcher.email
      timeout         = "82800s"
      max_retries     = 1

      containers {
        image   = local.image
        command = ["unabbr"]
        args = concat([
          "expand",
          "gs://${var.notes_bucket}/",
          "--output=gs://${var.output_bucket}/expanded",
          "--runner=dataflow",
          "--project=${var.project}",
          "--region=${var.region}",
          "--image=${local.image}",
          "--temp-location=gs://${google_storage_bucket.temp.name}",
          "--service-account=${google_service_account.worker.email}",
          "--subnetwork=regions/${var.region}/subnetworks/${var.subnetwork}",
          "--private-ips",
          "--label=app=unabbr",
        ], var.arguments)

        resources {
          limits = { cpu = "1", memory = "4Gi" }
        }
      }
    }
  }
}

resource "google_cloud_scheduler_job" "nightly" {
  name     = "unabbr-nightly"
  schedule = var.schedule

  http_target {
    http_method = "POST"
    uri         = "https://run.googleapis.com/v2/${google_cloud_run_v2_job.launcher.id}:run"
    oauth_token { service_account_email = google_service_account.scheduler.email }
  }
}
